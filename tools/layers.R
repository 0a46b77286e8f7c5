# Fails if an R file uses a function or constant from a layer below its own.
layers <- list(
  "base", "num", "input", "solve", c("mover", "learner"), "method", c("adapt", "correct"),
  c("tune", "show", "step", "image", "data")
)
depth_of <- stats::setNames(rep(seq_along(layers), lengths(layers)), unlist(layers))

files <- list.files("R", "[.]R$")
depths <- depth_of[sub("-.*", "", files)]
assignments <- lapply(file.path("R", files), function(path) {
  Filter(function(code) is.call(code) && identical(code[[1L]], quote(`<-`)), parse(path))
})
defined <- lapply(assignments, vapply, function(code) as.character(code[[2L]]), "")
home <- stats::setNames(rep(seq_along(files), lengths(defined)), unlist(defined))

faults <- c(
  sprintf("R/%s has no layer's prefix", files[is.na(depths)]),
  sprintf("%s is defined twice", names(home)[duplicated(names(home))])
)
for (k in seq_along(files)) {
  for (code in assignments[[k]]) {
    used <- intersect(codetools::findGlobals(as.function(list(code[[3L]]))), names(home))
    below <- used[which(depths[home[used]] > depths[k])]
    faults <- c(faults, sprintf("R/%s uses %s, from R/%s", files[k], below, files[home[below]]))
  }
}
writeLines(unique(faults))
quit(status = length(faults) > 0L)
