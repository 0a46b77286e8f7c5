# Knits each vignettes/NAME.Rmd.orig to NAME.Rmd. Usage: Rscript tools/vignettes.R [NAME ...]
setwd("vignettes")
names <- commandArgs(trailingOnly = TRUE)
if (length(names) == 0) names <- sub("[.]Rmd[.]orig$", "", list.files(pattern = "[.]Rmd[.]orig$"))
for (name in names) {
  unlink(Sys.glob(sprintf("figures/%s-*", name)))
  knitr::opts_chunk$set(fig.path = sprintf("figures/%s-", name), error = FALSE)
  knitr::knit(paste0(name, ".Rmd.orig"), paste0(name, ".Rmd"), envir = new.env(), quiet = TRUE)
}
