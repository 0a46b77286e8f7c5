d <- blobs()
classes <- as.integer(d$source$kind)
clean <- as.integer(predict(ot_adapt(d$x, d$y, classes, "exact")))
called <- function(labels, ...) as.character(predict(ot_adapt(d$x, d$y, labels, "exact", ...)))

test_that("text from a file, with accents and no declared encoding, is read as ASCII is", {
  skip_if_not(l10n_info()$`UTF-8`)
  names <- c("léger", "modéré", "sévère")
  path <- withr::local_tempfile(lines = c("grade", names[classes]))
  grade <- read.csv(path)$grade
  expect_identical(called(grade), names[clean])
  expect_identical(called(factor(grade)), names[clean])
  expect_s3_class(pen_group_lasso(grade, 1), "ot_penalty")
  source <- data.frame(d$x, grade)
  expect_equal(
    ot_transform(ot_adapt(source, source, batch = grade, method = "none"), to = "source"),
    source[1:3]
  )
  expect_input_error(called(c("l\xe9ger", grade[-1])), "`labels` holds text that is not valid")
})

test_that("a blank is unlabelled, and space around a name does not count", {
  labels <- c("a", "b", "c")[classes]
  expected <- called(replace(labels, 1:2, NA))
  untidy <- replace(labels, 1:5, c("", " ", "c ", " a", "b\t"))
  expect_identical(called(untidy), expected)
  expect_identical(called(factor(untidy)), expected)
  expect_identical(called(paste0(" ", labels)), paste0(" ", letters[clean]))
  expect_identical(nlevels(pen_lpl1(untidy, 1)$labels), 3L)
  expect_named(ot_adapt(d$x, d$y, batch = rep_len(c("p", "q", "p "), 45))$batches, c("p", "q"))
  expect_input_error(ot_adapt(d$x, d$y, batch = rep_len(c("p", ""), 45)), "`batch` is missing")
})

test_that("names that differ only in case are an error that names them, unless taken as they are", {
  labels <- c("AA", "Aa", "b")[classes]
  twins <- 'has "AA", "Aa", which differ only in letter case'
  expect_input_error(called(labels), twins)
  expect_input_error(pen_group_lasso(labels, 1), twins)
  expect_input_error(ot_adapt(d$x, d$x, batch = labels), twins)
  expect_input_error(ot_adapt(data.frame(d$x, labels), data.frame(d$x, labels)), twins)
  expect_identical(called(I(labels)), c("AA", "Aa", "b")[clean])
})

test_that("value labels name the classes, and codes for missing are unlabelled", {
  skip_if_not_installed("haven")
  names <- c(low = 1, mid = 2, high = 3, refused = 9)
  coded <- haven::labelled_spss(replace(classes, 1:3, 9), names, na_values = 9)
  expect_identical(called(coded), called(names(names)[replace(classes, 1:3, NA)]))
  expect_identical(levels(predict(ot_adapt(d$x, d$y, coded))), c("low", "mid", "high"))
  income <- haven::labelled_spss(c(1, 2.5, 999), c(refused = 999), na_range = c(900, Inf))
  expect_equal(predict(ot_adapt(1:3, 3, income, "none", learner = "1nn")), 2.5)
  expect_input_error(ot_distance(data.frame(income), 1), "missing or infinite values in row 3")
})

test_that("a factor that is coded otherwise in the target is an error that gives both codings", {
  source <- cbind(d$source, sex = c("m", "f"))
  adapt <- function(sex) ot_adapt(kind ~ ., source, cbind(d$target, sex = rep_len(sex, 45)))
  expect_input_error(
    adapt(c("male", "female")),
    'Column "sex" of `target` has "female", "male" where the source has "f", "m"'
  )
  for (sex in list(c("m", "female"), c("H", "W"), 0:1)) expect_input_error(adapt(sex), "Spell them")
  fit <- adapt(c("m", "f", "m", "other"))
  expect_input_error(predict(fit, cbind(d$target[1, ], sex = "male")), "of `newdata` has")
  expect_false(is.na(predict(fit, cbind(d$target[1, ], sex = "unsure"))))
  expect_input_error(called(c("n", "y", "y")[classes], target_labels = rep("yes", 45)), "Spell")
})

test_that("a time is the same batch whichever others come with it", {
  times <- as.POSIXct("2024-03-01", tz = "UTC") + 3600 * rep_len(c(0, 6, 6.0001), 45)
  fit <- ot_adapt(kind ~ ., d$source, cbind(d$target, times), "exact", batch = "times")
  expect_length(fit$batches, 3)
  for (row in 1:3) expect_identical(predict(fit, cbind(d$target, times)[row, ]), predict(fit)[row])
  days <- as.Date("2024-03-01") + 0:44
  expect_input_error(ot_adapt(d$x, transform(d$target, u = days)), "not <Date>")
  expect_input_error(ot_cost(data.frame(days), 1), "not <Date>")
  expect_input_error(ot_adapt(days, days), "<Date>")
})
