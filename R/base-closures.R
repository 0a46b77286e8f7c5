# A formula or a function carries the frame in which it was written, and saveRDS() would store all
# of that: often the user's raw data. Fits keep only the variables that the code names.

# An environment with those of the `names` that `env` has below its package or the workspace.
slim_environment <- function(names, env, seen = list()) {
  top <- topenv(env)
  if (identical(env, top)) {
    return(env)
  }
  slim <- new.env(parent = top)
  while (!identical(env, top) && !identical(env, emptyenv())) {
    for (name in setdiff(intersect(names, names(env)), c(names(slim), "..."))) {
      # An argument that was left out has no value to keep.
      tryCatch(slim[[name]] <- slim_function(get(name, env), seen), error = function(error) NULL)
    }
    env <- parent.env(env)
  }
  slim
}

# Anything but a closure is returned as it is. `seen` stops at functions that call each other.
slim_function <- function(f, seen = list()) {
  if (typeof(f) != "closure" || any(vapply(seen, identical, NA, f))) {
    return(f)
  }
  environment(f) <- slim_environment(codetools::findGlobals(f), environment(f), c(seen, f))
  f
}
