d <- blobs()
clean <- ot_adapt(kind ~ ., d$source, d$target, "sinkhorn")
moved <- ot_transform(clean, d$target, to = "source")
fit_on <- function(source, target, formula = kind ~ ., ...) {
  ot_adapt(formula, source, target, "sinkhorn", ...)
}

test_that("tibbles and data.tables work, and come back as they came", {
  skip_if_not_installed("tibble")
  skip_if_not_installed("data.table")
  for (convert in list(tibble::as_tibble, data.table::as.data.table)) {
    result <- ot_transform(
      fit_on(convert(d$source), convert(d$target)), convert(d$target), to = "source"
    )
    expect_identical(class(result), class(convert(d$target)))
    expect_equal(as.data.frame(result), moved)
  }
  keyed <- data.table::setkeyv(data.table::as.data.table(d$target), "u")
  expect_null(data.table::key(ot_transform(clean, keyed, to = "source")))
})

test_that("matrix columns and unusual names are kept", {
  pack <- function(data) {
    data$`spectre é` <- as.matrix(data[c("v", "w")])
    setNames(data[c(1, 5, 4)], c("100% {u}", "spectre é", "kind"))
  }
  expect_equal(
    ot_transform(fit_on(pack(d$source), pack(d$target)), pack(d$target), to = "source"), pack(moved)
  )
  expect_input_error(fit_on(pack(d$source), pack(d$target)[-1]), "no column \"100% {u}\"")
})

test_that("logical and integer columns are numbers", {
  whole <- function(data) data.frame(u = as.integer(round(data$u)), v = data$v > 2)
  fit <- ot_adapt(whole(d$source), whole(d$target))
  plain <- ot_adapt(1 * as.matrix(whole(d$source)), 1 * as.matrix(whole(d$target)))
  expect_equal(
    as.matrix(ot_transform(fit, whole(d$target), to = "source")), ot_transform(plain, to = "source")
  )
})

test_that("columns are matched by name, and others pass through", {
  shuffled <- cbind(note = letters[1:3], d$target[4:1], day = as.Date("2020-01-01"))
  result <- ot_transform(fit_on(d$source, shuffled), shuffled, to = "source")
  expect_equal(result[names(moved)], moved)
  expect_identical(result[c("note", "day")], shuffled[c("note", "day")])
  expect_equal(ot_transform(clean, d$y[, 3:1], to = "source"), as.matrix(moved[3:1]))
  expect_input_error(predict(clean, d$target[-2]), "`newdata` has no column \"v\"")
  expect_input_error(predict(clean, setNames(d$target, c("U", "v", "w", "k"))), "letter case")
  expect_input_error(predict(clean, cbind(d$y, u = 1)), "more than one column \"u\"")
})

test_that("text numbers, IDs, dates and the label itself are errors that name the column", {
  with_column <- function(value) {
    fit_on(cbind(d$source, extra = value), cbind(d$target, extra = value[1:45]))
  }
  expect_input_error(
    with_column(rep(c("1,5", "2,5"), 30)), "\"extra\" of `source` holds numbers as text"
  )
  expect_input_error(with_column(paste0("id", 1:60)), "\"extra\" of `source` looks like an ID")
  expect_input_error(with_column(as.Date("2020-01-01") + 1:60), "\"extra\" of `source` is a <Date>")
  expect_input_error(
    fit_on(d$source, transform(d$target, v = format(v))), "\"v\" of `target` must be numeric"
  )
  expect_input_error(
    ot_adapt(d$source, d$target, d$source$kind), "\"kind\" of `source` holds the labels"
  )
  expect_input_error(ot_adapt(d$x, d$y, d$x[, "w"]), "\"w\" of `source` holds the labels")
})

test_that("factors count in the cost, by name, and are not moved", {
  source <- data.frame(x = c(0, 0.1, 0, 0.1), site = c("p", "p", "q", "q"))
  target <- data.frame(x = c(5, 5, 6, 6), site = factor(c("q", "q", "p", "p"), c("q", "z", "p")))
  fit <- ot_adapt(source, target, method = "exact")
  expect_equal(ot_transform(fit, source, to = "target"), transform(source, x = c(6, 6, 5, 5)))
  expect_input_error(ot_adapt(source, transform(target, site = toupper(site))), "Spell them alike")
})

test_that("formulas can drop columns and transform them", {
  with_id <- cbind(d$source, id = paste0("s", 1:60))
  expect_equal(
    ot_transform(fit_on(with_id, d$target, kind ~ . - id), d$target, to = "source"), moved
  )
  fit <- fit_on(d$source, d$target, kind ~ u + v + scale(w))
  result <- ot_transform(fit, d$target, to = "source")
  expect_equal(result[1:2], moved[1:2], tolerance = 0.02)
  expect_identical(result$w, d$target$w)
  expect_equal(ot_transform(fit, d$target[3, ], to = "source"), result[3, ])
  expect_input_error(fit_on(d$source, d$target, kind ~ . - idd), "no column \"idd\"")
  expect_input_error(fit_on(d$source, d$target, kind ~ u * v), "can't hold `u * v`")
  expect_input_error(fit_on(d$source, d$target, sex ~ .), "no column \"sex\"")
})

test_that("rows with NA are named, or left out on request", {
  holed <- rbind(NA, d$target)
  expect_input_error(
    fit_on(d$source, holed, na.action = na.fail), "`target` has missing or infinite values in row 1"
  )
  fit <- fit_on(rbind(d$source, NA), holed, na.action = na.omit)
  expect_identical(predict(fit), predict(clean)[c(NA, 1:45)])
  expect_identical(predict(fit), predict(fit, holed))
  expect_output(print(fit), "1 incomplete")
  expect_input_error(fit_on(d$source, transform(holed, u = Inf), na.action = na.omit), "infinite")
  expect_input_error(fit_on(d$source[0, ], d$target), "`source` has no rows")
})

test_that("a matrix keeps its class", {
  series <- ts(d$y, start = 2001)
  expect_identical(attributes(ot_transform(clean, series, to = "source")), attributes(series))
})
