#' A bandit from chat services
#'
#' Makes experts of 'ellmer' chats, and tasks of prompts. A query sends one prompt to one chat, on
#' top of that chat's system prompt and turns, which stay as they are. `vignette("endpoints")` has a
#' whole job.
#'
#' All chats are asked in parallel, and share `max_active` and `rpm`. If the service says that there
#' are too many requests, all wait as long as it asks (up to a minute), and the request is tried up
#' to five times. Any other failure gives `NA`, which is [asked again][bandit_function()], and a
#' message with its cause. `options(ellmer_timeout_s = )` sets the time limit of a request.
#'
#' No reply is lost. `bandit$replies()` gives a data frame of each `expert`, `task` and `reply`, or
#' the `error`. If a run is interrupted or `grade` fails, the bandit holds the replies that were not
#' yet used, and gives those first when the run [goes on][resume_clustering()].
#'
#' @param chats A named list of chats, such as `ellmer::chat_openai()` makes. The names are the
#'   experts' ids.
#' @param prompts A character vector or a list of strings. Its names, or else its positions, are the
#'   tasks' ids.
#' @param grade `NULL` to take the replies themselves as `categorical` answers. Or a function of one
#'   `reply` and, if it takes two arguments, its `task`'s id. It returns one number or logical, from
#'   0 to 1 unless you give `bounds`, `sigma` or `categorical`.
#' @param ... For [bandit_function()]. The `chunk_size` defaults to 200.
#' @param max_active,rpm Whole numbers: the most requests at a time, and in any minute.
#' @inherit bandit_function return
#' @family bandits
#' @examples
#' \dontrun{
#' models <- c(first = "gpt-4.1", second = "gpt-4.1-mini", third = "gpt-4.1-nano")
#' chats <- lapply(models, function(model) ellmer::chat_openai(model = model))
#' prompts <- sprintf("What is %d times 4817? Give only the number.", 1001:1500)
#' is_right <- function(reply, task) reply == (1000 + task) * 4817
#' cluster_experts(bandit_chat(chats, prompts, is_right), method = method_mixture(), budget = 300)
#' }
#' @export
bandit_chat <- function(chats, prompts, grade = NULL, ..., max_active = 10, rpm = 500) {
  check_given(missing(chats), "chats")
  check_given(missing(prompts), "prompts")
  check_chats(chats, prompts)
  rlang::check_installed("ellmer")
  if (!is.null(grade) && !is.function(grade)) {
    refuse("grade", "`NULL` or a function", grade)
  }
  experts <- check_id_vector(names(chats), "names(chats)")
  tasks <- ids_or_count(names(prompts), length(prompts), "names(prompts)")
  service <- chat_service(
    chats,
    prompts,
    check_count(max_active, "max_active"),
    check_count(rpm, "rpm")
  )
  ask <- function(expert, task) {
    service$ask(match(expert, experts), match(task, tasks), function(replies) {
      if (is.null(grade)) replies else graded(replies, task, grade)
    })
  }

  options <- list(...)
  if (!all(rlang::names2(options) %in% names(formals(bandit_function))[-(1:3)])) {
    fail("argument", "{.arg ...} takes only the named options of {.fn bandit_function}.")
  }
  usual <- list(chunk_size = 200, categorical = if (is.null(grade)) TRUE)
  if (!is.null(grade) && !any(c("sigma", "categorical") %in% names(options))) {
    usual$bounds <- 0:1
  }
  bandit <- do.call(
    bandit_function,
    c(list(ask, experts, names(prompts) %||% length(prompts)), utils::modifyList(usual, options))
  )
  bandit$replies <- function() {
    log <- service$log()
    new_frame(
      expert = experts[log$chat],
      task = tasks[log$prompt],
      reply = log$reply,
      error = log$error
    )
  }
  bandit
}

check_chats <- function(chats, prompts) {
  if (!is.list(chats) || !rlang::is_named(chats) || !all(vapply(chats, inherits, NA, "Chat"))) {
    refuse("chats", "a named list of ellmer chats", chats)
  }
  if (
    length(prompts) == 0 ||
      !is.vector(unclass(prompts)) ||
      !all(vapply(prompts, rlang::is_string, NA))
  ) {
    refuse("prompts", "strings, with no NA", prompts)
  }
}

graded <- function(replies, tasks, grade) {
  takes_task <- length(formals(args(grade))) > 1
  unlist(lapply(seq_along(replies), function(i) {
    if (is.na(replies[i])) {
      return(NA)
    }
    value <- if (takes_task) grade(replies[i], tasks[i]) else grade(replies[i])
    if (!is.atomic(value) || length(value) != 1) {
      fail("callback", "{.arg grade} must return one value, but returned {describe(value)}.")
    }
    as.vector(value)
  }))
}
