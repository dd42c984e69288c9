#' A bandit from your own function
#'
#' Wraps a function that gets real answers: from a model, a simulator or a service. It is called
#' with whole batches, and a run that does not fail asks it exactly `fit$queries` pairs.
#'
#' @section If a run stops early:
#' Nothing that was paid for is lost. If `f` fails or returns something unusable, the error has the
#' class `banditclust_error_callback`. If you interrupt, the condition has the classes
#' `banditclust_interrupt` and `interrupt`. Either holds `observations`, a data frame of every
#' answer so far, and `fit`, which [resume_clustering()] takes up again. If you did not catch the
#' condition, [rescued_fit()] has the fit.
#'
#' What `f` returned wrongly is in `rejected`. Those pairs, and those of a call that failed, are not
#' counted, and are asked again on resuming. That leaves the guarantee intact only if failing has
#' nothing to do with the answers, as with an outage. If it may (say, poor answers time out), have
#' `f` catch the failure and return `NA`. Use `NA` for nothing else that may pass, such as a spent
#' quota: it closes the cell for good, and an expert with no useful cell left stays undecided.
#'
#' @param f A function of two equally long vectors of ids, `expert` and `task`. It returns one
#'   number (or logical) for each pair, and a pair may come many times. `NA` marks the cell
#'   unavailable for good; see [start_study()] for what the guarantee assumes of it.
#' @param experts,tasks A count, for the ids 1, 2, ..., or a vector of distinct ids.
#' @param sigma `NULL`, one positive number, or one for each task: the noise scale. For Gaussian
#'   noise it is the standard deviation. Too large a value costs queries; too small a value voids
#'   the guarantee. [method_sequential()] and [method_three_step()] need it, or `bounds`.
#' @param bounds `NULL`, or two numbers: the least and the greatest possible value. Values outside
#'   are refused, and `sigma` defaults to half the distance between the two.
#' @param chunk_size A whole number: the most pairs that `f` gets in one call.
#' @return A bandit, for [cluster_experts()] and [query_bandit()].
#' @family bandits
#' @examples
#' skill <- c(w1 = 0.9, w2 = 0.9, w3 = 0.4, w4 = 0.9, w5 = 0.4)
#' mark <- function(expert, task) rbinom(length(expert), 1, skill[expert])
#' bandit <- bandit_function(mark, names(skill), c("sums", "maps"), bounds = c(0, 1))
#' cluster_experts(bandit, budget = 5000)
#' @export
bandit_function <- function(f, experts, tasks, sigma = NULL, bounds = NULL, chunk_size = 10000) {
  check_given(missing(f), "f")
  arguments <- if (is.function(f)) names(formals(args(f) %||% function(...) NULL))
  if (length(arguments) < 2 && !"..." %in% arguments) {
    refuse("f", "a function of two arguments, `expert` and `task`", f)
  }
  if (identical(arguments[1:2], c("task", "expert"))) {
    swapped <- f
    f <- function(expert, task) swapped(task, expert)
  }
  experts <- check_ids(experts, "experts", 2)
  tasks <- check_ids(tasks, "tasks")
  bounds <- check_bounds(bounds)
  new_bandit(
    "function",
    experts,
    tasks,
    noise_scale(sigma, bounds, tasks),
    bounds = bounds,
    f = f,
    chunk_size = check_count(chunk_size, "chunk_size", 1, max_size)
  )
}

# Asks `f` for `counts` values of each of `cells`. Never throws: it returns what came, as `cell`
# and `value`, with the `problem` that stopped it, if any.
call_in_chunks <- function(bandit, cells, counts, progress = function(done) NULL) {
  starts <- c(0, cumsum(counts))
  total <- starts[length(starts)]
  chunks <- vector("list", ceiling(total / bandit$chunk_size))
  rejected <- NULL
  problem <- tryCatch(
    for (chunk in seq_along(chunks)) {
      done <- (chunk - 1) * bandit$chunk_size
      progress(done)
      cell <- findInterval(seq(done, min(total, done + bandit$chunk_size) - 1), starts)
      expert <- bandit$experts[cells$expert[cell]]
      task <- bandit$tasks[cells$task[cell]]
      rejected <- NULL
      rejected <- bandit$f(expert, task)
      value <- as_returned_values(rejected, length(cell))
      bad <- out_of_bounds(value, bandit$bounds)
      chunks[[chunk]] <- list(cell = cell[!bad], value = value[!bad])
      rejected <- if (any(bad)) {
        new_frame(expert = expert[bad], task = task[bad], value = value[bad])
      }
      if (any(bad)) refuse_returned(rejected, bandit$bounds)
    },
    error = identity,
    interrupt = identity
  )
  list(
    cell = as.integer(unlist(lapply(chunks, `[[`, "cell"))),
    value = as.double(unlist(lapply(chunks, `[[`, "value"))),
    problem = problem,
    rejected = rejected
  )
}

as_returned_values <- function(value, size) {
  if (!(is.numeric(value) || is.logical(value)) || length(value) != size) {
    fail(
      "callback",
      c(
        "{.arg f} returned {describe(value)} for {counted(size, 'pair')}.",
        i = "It gets vectors of ids, and must return one number for each pair."
      )
    )
  }
  as.double(value)
}

refuse_returned <- function(rejected, bounds) {
  fail(
    "callback",
    c(
      "{.arg f} returned {rejected$value[1]} for expert {quoted(rejected$expert[1])} on task
     {quoted(rejected$task[1])}.",
      i = "Values must be {bounds_text(bounds)}, or NA for an unavailable cell."
    )
  )
}
