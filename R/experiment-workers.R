# Sends an experiment's units to the workers of a future plan.

is_local <- function() inherits(future::plan(), "sequential")

run_on_workers <- function(shares, spec, threads, needs) {
  future.apply::future_lapply(
    shares,
    run_units,
    spec = spec,
    threads = threads,
    future.globals = needs$globals,
    future.packages = c("banditclust", needs$packages),
    future.seed = NULL
  )
}

# As a named list.
check_globals <- function(globals, env) {
  if (is.character(globals) && !anyNA(globals) && all(nzchar(globals))) {
    absent <- globals[!vapply(globals, exists, NA, envir = env)]
    if (length(absent) > 0) {
      fail("argument", "{.arg globals} names {.var {absent}}, which cannot be found.")
    }
    return(mget(globals, env, inherits = TRUE))
  }
  if (!is.null(globals) && !(is.list(globals) && rlang::is_named2(globals))) {
    refuse("globals", "the names of variables, or a named list of them", globals)
  }
  as.list(globals)
}

# The `globals` and `packages` that the experiment's functions reach on the search path. A closure's
# other variables travel with it, and must not be put among the globals, whose names they may share.
worker_needs <- function(spec) {
  needs <- list(globals = spec$globals, packages = character())
  attached <- lapply(seq_along(search()), as.environment)
  visited <- utils::hashtab("address")
  queue <- list(spec$bandit, spec$methods, spec$design, spec$globals)
  while (length(queue) > 0) {
    reached <- list()
    for (x in Filter(is.recursive, queue)) {
      if (!is.null(visited[[x]]) || is_shared(x, attached)) {
        next
      }
      visited[[x]] <- TRUE
      if (!is.function(x) && !inherits(x, "formula")) {
        reached <- c(
          reached,
          if (is.environment(x)) {
            as.list.environment(x, TRUE)
          } else if (is.list(x)) {
            unclass(x)
          }
        )
        next
      }
      for (name in if (is.function(x)) codetools::findGlobals(x) else all.names(x)) {
        home <- home_of(name, environment(x))
        label <- search()[vapply(attached, identical, NA, home)][1]
        if (isTRUE(startsWith(label, "package:"))) {
          needs$packages <- union(needs$packages, sub("package:", "", label))
        } else if (!is.null(home)) {
          value <- tryCatch(mget(name, home), error = function(problem) list())
          reached <- c(reached, value)
          needs$globals <- c(
            needs$globals,
            if (!is.na(label) && !name %in% names(needs$globals)) value
          )
        }
      }
    }
    queue <- reached
  }
  needs
}

# Does a worker have `x` already, as a package's function or environment?
is_shared <- function(x, attached) {
  if (is.function(x)) {
    return(is.primitive(x) || isNamespace(environment(x)))
  }
  is.environment(x) && (isNamespace(x) || any(vapply(attached, identical, NA, x)))
}

home_of <- function(name, env) {
  while (!is.null(env) && !identical(env, emptyenv())) {
    if (exists(name, env, inherits = FALSE)) {
      return(env)
    }
    env <- parent.env(env)
  }
}

# Makes one run of each of the design's `rows` again in this process. Returns the rows checked.
check_workers <- function(runs, spec, rows) {
  vapply(witnesses(runs, spec, rows), FUN.VALUE = 1L, function(run) {
    row <- unit_row(run$unit, spec)
    why <- disagreement(run, spec)
    if (!is.null(why)) {
      fail(
        "worker",
        c(
          "The workers would change the results: in this process, design row {row} {why}.",
          i = "{.arg bandit} reads something that they lack, such as an option, an S3 method or a
               variable found by name. Name variables in {.arg globals}, and set the rest within
               {.arg bandit}."
        )
      )
    }
    row
  })
}
