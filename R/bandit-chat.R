#' A bandit from chat services
#'
#' A *bandit* is a source of answers. In this one, each expert is a chat from the 'ellmer' package,
#' and each task is a prompt. A query sends one prompt to one chat, after that chat's system prompt
#' and earlier turns, which stay as they are. `vignette("endpoints")` has a whole job.
#'
#' @section Replies:
#' Reasoning that ends in `</think>` is taken off, and so is space at either end.
#' An empty reply or a refusal is what the chat answered, and is compared or graded like any other.
#' So is a reply that was cut off or filtered, and a message counts those.
#'
#' No reply is lost. `bandit$replies()` gives a data frame of each `expert`, `task` and whole
#' `reply`, with the reason if it was `cut` short, or else the `error`. If a run is interrupted or
#' `grade` fails, the bandit holds the replies that were not yet used, and gives those first when
#' the run [goes on][resume_clustering()]. A `checkpoint` holds them too, each as it arrives.
#'
#' A checkpoint, a resumed run or an audit refuses a bandit that has other prompts under the same
#' ids.
#'
#' @section Failures:
#' All chats are asked in parallel, and share `max_active` and `rpm`. If a service says that there
#' are too many requests, that chat waits as long as it asks (up to a minute), and the request is
#' tried up to five times. A chat that is still refused then waits no more until it has answered.
#'
#' Any other failure gives `NA`, which is [asked again][bandit_function()], and a message with its
#' cause, in which any key is hidden. `options(ellmer_timeout_s = )` sets the time limit of a
#' request.
#'
#' @param chats A named list of chats, such as `ellmer::chat_openai()` makes. The names are the
#'   experts' ids.
#' @param prompts A character vector or a list of strings. Its names, or else its positions, are the
#'   tasks' ids.
#' @param grade `NULL` or a function. With `NULL`, the replies themselves are the answers, and two
#'   answers agree only if their text is the same. That suits prompts with short replies. A function
#'   gets one `reply`, and returns one number or logical, from 0 to 1 unless you give `bounds`,
#'   `sigma` or `categorical`. It also gets the task's id if it has an argument `task`, or a second
#'   one with no default. With `categorical = TRUE`, it may return text, such as the reply without
#'   its markup.
#' @param ... Further arguments of [bandit_function()]. Its `chunk_size` defaults to 200 here.
#' @param max_active,rpm Whole numbers: the most requests at a time, and in any minute. Take them
#'   from your service's limits.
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
  log <- chat_log(service, names(chats))
  ask <- function(expert, task) {
    log$ask(match(expert, experts), match(task, tasks), function(replies) {
      answers <- final_answer(replies)
      values <- if (is.null(grade)) answers else graded(answers, task, grade)
      # Blank text would pass for no answer.
      if (is.character(values)) replace(values, trim(values) %in% "", "(empty)") else values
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
  bandit$prompts <- unname(vapply(as_utf8(unlist(prompts)), checksum, 0))
  bandit$spool <- log$spool
  bandit$replies <- function() {
    all <- log$all()
    do.call(
      new_frame,
      c(list(expert = experts[all$chat], task = tasks[all$prompt]), all[c("reply", "error", "cut")])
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
  others <- as.list(formals(args(grade) %||% identity))[-1]
  others <- others[names(others) != "..."]
  required <- names(Filter(rlang::is_missing, utils::head(others, 1)))
  for_task <- utils::head(c(intersect("task", names(others)), required), 1)
  unlist(lapply(seq_along(replies), function(i) {
    if (is.na(replies[i])) {
      return(NA)
    }
    value <- do.call(
      grade,
      c(list(replies[i]), stats::setNames(rep(list(tasks[i]), length(for_task)), for_task))
    )
    if (!is.atomic(value) || length(value) != 1) {
      fail("callback", "{.arg grade} must return one value, but returned {describe(value)}.")
    }
    as.vector(value)
  }))
}
