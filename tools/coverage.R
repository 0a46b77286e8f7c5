# Prints the share of R and C lines that the tests reach, and fails below 95% of either.
# Counted kernels crawl if they are not optimised, or if threads contend for the counters.
Sys.setenv(NOT_CRAN = "true", OMP_NUM_THREADS = "1")
options(covr.flags = c(CFLAGS = "-O1 --coverage", LDFLAGS = "--coverage"))
lines <- covr::tally_coverage(covr::package_coverage(), by = "line")
missed <- lines[lines$value == 0, ]
writeLines(vapply(split(missed, missed$filename), function(file) {
  paste0(file$filename[1], ": ", toString(file$line))
}, ""))
shares <- 100 * tapply(lines$value > 0, ifelse(startsWith(lines$filename, "R/"), "R", "C"), mean)
print(round(shares, 1))
quit(status = any(shares < 95))
