# A method is a list, made in a file of its own, of:
#   title             a few words for print()
#   parameters        its settings, which may also replace the default of a common one
#   solve             function(pair, settings, start, call), which returns a solution. `start` may
#                     offer a `cost` from pair_cost() and an earlier `plan`, to save time
# and optionally:
#   options           those of `optional_options` that it acts on
#   train             function(source, call): what it learns from the scaled source alone. That is
#                     done and stored once for all targets, and comes back as `pair$trained`
#   solve_back        function(solution, pair, settings, call), if the way back takes more work
#   defaults          function(pair, settings, call): the defaults that depend on the data
#   grid              function(settings): values for ot_tune(), given those defaults
#   dense             TRUE if it holds whole plan matrices, so that large data must be sampled
#   most_rows         the most rows a side for a dense method, if it needs a lower limit
#   own_learner       TRUE if its solution has a model for classes
#   estimates_shares  TRUE if it finds the target's class shares, or reads `pair$shares`, itself
all_method_makers <- function() {
  list(
    as_given = method_as_given,
    auto = method_auto,
    discriminant = method_discriminant,
    exact = method_exact,
    gaussian = method_gaussian,
    group_lasso = method_group_lasso,
    jdot = method_jdot,
    kernel_map = method_kernel_map,
    laplacian = method_laplacian,
    linear_map = method_linear_map,
    lpl1 = method_lpl1,
    none = method_none,
    shift = method_shift,
    sinkhorn = method_sinkhorn
  )
}

known_methods <- function() names(all_method_makers())

find_method <- function(name, call) {
  c(all_method_makers()[[check_choice(name, known_methods(), "method", call)]](), name = name)
}
