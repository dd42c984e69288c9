# What every call into the C++ core needs.

# 52 bits from R's generator, so that set.seed() reproduces everything.
new_seed <- function() sum(floor(stats::runif(2) * 2^26) * c(2^26, 1))

fitting_threads <- function() {
  given <- getOption("banditclust.threads")
  if (is.null(given)) 2L else check_count(given, "options(banditclust.threads)", 1, 256)
}

# The core throws on objects that were damaged or edited, and when memory or threads run out.
with_core <- function(code) {
  use_threads(fitting_threads())
  withCallingHandlers(code, `C++Error` = function(problem) {
    if (inherits(problem, "std::bad_alloc")) {
      fail("limit", "There is not enough memory for this run.")
    }
    if (inherits(problem, "banditclust::NoThreads")) {
      return()
    }
    fail(
      "state",
      "The bandit, fit or study is damaged, at {quoted(conditionMessage(problem))}.",
      i = "Keep its file. If an earlier copy opens, tell that the later answers again."
    )
  })
}

# Runs `code` with R's default generator, and leaves the caller's as it was.
with_own_seed <- function(seed, code) {
  withr::with_seed(seed %% .Machine$integer.max, code, "Mersenne-Twister", "Inversion", "Rejection")
}

set_generator <- function(state) {
  assign(".Random.seed", state, globalenv()) # nolint: object_name_linter.
}

# A function that runs code with R's generator as it stands now, or as its last call left it.
own_stream <- function() {
  state <- globalenv()$.Random.seed
  function(code) {
    withr::local_preserve_seed()
    set_generator(state)
    on.exit(state <<- globalenv()$.Random.seed, add = TRUE, after = FALSE)
    code
  }
}

known_traits <- list(method = new.env(parent = emptyenv()), bandit = new.env(parent = emptyenv()))

# Calls the package's function `<name>_<family>_traits()`. Stored objects hold only that name. The
# last answer is kept, since making traits costs as much as a small run.
find_traits <- function(name, family, ...) {
  cache <- known_traits[[family]]
  known <- cache[[name]]
  if (is.null(known) || ...length() > 0 && !identical(known$arguments, list(...))) {
    make <- get0(paste0(name, "_", family, "_traits"), topenv(), inherits = FALSE)
    if (is.null(make)) {
      fail("state", "The {family} is damaged, or from a newer release.")
    }
    known <- cache[[name]] <- list(arguments = list(...), traits = make(...))
  }
  known$traits
}

# A function that shows that long work goes on: any `count` so far, the `text`, and the time taken.
# The line is made only once the work proves long.
progress_line <- function(text, frame = parent.frame()) {
  force(frame)
  due <- bar <- NULL
  function(count = NULL) {
    due <<- due %||% (proc.time()[[3]] + 1)
    if (proc.time()[[3]] < due) {
      return()
    }
    # An update costs as much as ten cheap rounds.
    due <<- proc.time()[[3]] + 0.1
    bar <<- bar %||%
      cli::cli_progress_bar(
        format = paste0("{cli::pb_spin} {cli::pb_status}", text, " {cli::pb_elapsed}"),
        .envir = frame
      )
    status <- if (!is.null(count)) count_text(count)
    cli::cli_progress_update(id = bar, status = status, .envir = frame)
  }
}
