options(cli.progress_show_after = Inf)

cloud <- function(n, d = 2, shift = 0) matrix(rnorm(n * d), n) + shift

# Optima from a generic convex solver, good to 1e-7 in the objective and 1e-4 in the plan.
reference_cases <- function(kind) {
  skip_if_not_installed("jsonlite")
  cases <- jsonlite::read_json(
    test_path("fixtures", "cases.json"),
    simplifyVector = TRUE, simplifyDataFrame = FALSE
  )
  cases <- lapply(Filter(function(case) case$kind == kind, cases), function(case) {
    case$marginal_penalty <- replace(
      as.double(case$marginal_penalty), is.na(case$marginal_penalty), Inf
    )
    case
  })
  stopifnot(length(cases) > 0)
  cases
}

marginal_error <- function(plan, a, b) {
  sum(abs(rowSums(plan) - a / sum(a))) + sum(abs(colSums(plan) - b / sum(b)))
}

uniform <- function(count) rep(1 / count, count)

with_machine <- function(code, level = NULL, threads = NULL) {
  before <- machine()
  on.exit(machine(before$threads, before$levels))
  machine(threads, level)
  code
}

# The arithmetic that the compiled code counts while `code` runs, which no other process can change.
work_of <- function(code) {
  before <- machine()$work
  force(code)
  machine()$work - before
}

# Three classes, and a target that is a stretched and shifted fresh sample.
blobs <- function(n = 60, m = 45, seed = 1) {
  set.seed(seed)
  draw <- function(count) {
    class <- rep_len(1:3, count)
    data.frame(
      u = c(0, 4, 0)[class] + rnorm(count, sd = 0.5),
      v = c(0, 0, 4)[class] + rnorm(count, sd = 0.5),
      w = rnorm(count, sd = 0.5), kind = factor(c("a", "b", "c")[class])
    )
  }
  source <- draw(n)
  target <- draw(m)
  target$u <- 1.2 * target$u + 3
  target$v <- target$v + 3
  list(source = source, target = target, x = as.matrix(source[1:3]), y = as.matrix(target[1:3]))
}

all_methods <- known_methods()

expect_input_error <- function(code, pattern) {
  error <- expect_error(code, class = "otadapt_error")
  expect_match(gsub("\\s+", " ", cli::ansi_strip(conditionMessage(error))), pattern, fixed = TRUE)
}

skip_without_data <- function(name) {
  skip_if_not(dir.exists(file.path(Sys.getenv("OTADAPT_DATA"), name)), "no real data")
}

# Draws on a scratch device, and returns how many drawing operations were recorded.
drawn <- function(code) {
  grDevices::pdf(NULL)
  on.exit(grDevices::dev.off())
  grDevices::dev.control("enable")
  before <- graphics::par("mfrow", "mar", "oma")
  code
  expect_equal(graphics::par("mfrow", "mar", "oma"), before)
  length(grDevices::recordPlot()[[1]])
}

# Runs `code` with another function in place of one of the package's own.
with_internal <- function(name, replacement, code) {
  original <- get(name, asNamespace("otadapt"))
  on.exit(utils::assignInNamespace(name, original, "otadapt"))
  utils::assignInNamespace(name, replacement, "otadapt")
  code
}

saved_bytes <- function(x) length(serialize(x, NULL))

holds_text <- function(x, text) length(grepRaw(text, serialize(x, NULL), fixed = TRUE)) > 0

# A limit fires once, and may chance to fall inside another package's try(). So it gets two tries.
stopped_after <- function(seconds, call, env = parent.frame()) {
  on.exit(setTimeLimit())
  for (limit in c(1, 1.5) * seconds) {
    give_up <- Sys.time() + 3 * limit
    setTimeLimit(elapsed = limit)
    while (Sys.time() < give_up) suppressWarnings(eval(call, env))
  }
}
