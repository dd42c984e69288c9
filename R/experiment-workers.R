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
  attached <- lapply(seq_along(search()), as.environment)
  visited <- utils::hashtab("address")
  found <- list()
  queue <- list(spec$bandit, spec$methods, spec$design, spec$globals)
  while (length(queue) > 0) {
    fresh <- Filter(
      function(x) is.null(visited[[x]]) && !is_shared(x, attached),
      Filter(is.recursive, queue)
    )
    lapply(fresh, utils::sethash, h = visited, value = TRUE)
    read <- unlist(lapply(fresh, variables_read, attached), recursive = FALSE, use.names = FALSE)
    found <- c(found, Filter(function(variable) !is.na(variable$place), read))
    queue <- c(lapply(read, `[[`, "value"), do.call(c, unname(lapply(fresh, contents))))
  }
  places <- vapply(found, `[[`, "", "place")
  in_package <- startsWith(places, "package:")
  globals <- lapply(found[!in_package], `[[`, "value")
  globals <- c(spec$globals, stats::setNames(globals, vapply(found[!in_package], `[[`, "", "name")))
  list(
    globals = globals[!duplicated(names(globals))],
    packages = unique(sub("package:", "", places[in_package]))
  )
}

contents <- function(x) {
  if (is.environment(x)) {
    as.list.environment(x, TRUE)
  } else if (is.list(x)) {
    c(unclass(x))
  }
}

# Each variable that a function or formula reads: its `name`, its `value`, and its `place` on the
# search path, or NA if it is not there.
variables_read <- function(x, attached) {
  names <- if (is.function(x)) {
    find <- function(...) globals::findGlobals(x, environment(x), dotdotdot = "ignore", ...)
    # A variable that is set only on some paths is read from outside on the others.
    union(find(method = "ordered"), setdiff(find(method = "liberal"), always_assigned(body(x))))
  } else if (inherits(x, "formula")) {
    all.names(x)
  }
  variables <- lapply(names, function(name) {
    home <- home_of(name, environment(x))
    if (!is.null(home)) {
      place <- search()[vapply(attached, identical, NA, home)][1]
      # An argument that was never given has no value.
      value <- tryCatch(get(name, home), error = function(problem) NULL)
      list(name = name, value = value, place = place)
    }
  })
  Filter(Negate(is.null), variables)
}

always_assigned <- function(code) {
  if (rlang::is_call(code, "{")) {
    unlist(lapply(as.list(code)[-1], always_assigned))
  } else if (rlang::is_call(code, c("<-", "=")) && is.symbol(code[[2]])) {
    as.character(code[[2]])
  }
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
        "The workers would change the results: in this process, design row {row} {why}.",
        i = "{.arg bandit} reads something that they lack, such as an option, an S3 method or a
             variable found by name. Name variables in {.arg globals}, and set the rest within
             {.arg bandit}."
      )
    }
    row
  })
}
