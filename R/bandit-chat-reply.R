# One exchange with a chat. ellmer writes the request and reads the response, and we send it in
# between, through httr2's hook for mocks. ellmer's own sending has six connections a host, and
# loses a response whose error it cannot parse, such as a 429 with no body.

# The httr2 request that the chat would send. No status makes it an error.
chat_request <- function(chat, prompt) {
  intercept <- function(req) invokeRestart("banditclust_request", req)
  request <- withRestarts(
    httr2::with_mocked_responses(intercept, chat$clone()$chat(prompt, echo = "none")),
    banditclust_request = identity
  )
  httr2::req_error(request, is_error = function(response) FALSE)
}

# The `reply` in a response, and why it was `cut` short if it was. It fails if there is none.
chat_reply <- function(chat, prompt, response) {
  fields <- unlist(tryCatch(httr2::resp_body_json(response), error = function(problem) NULL))
  field <- function(pattern) unname(fields[grepl(pattern, names(fields)) & nzchar(fields)])
  complaint <- field("^(choices[.])?error([.]message)?$")
  if (httr2::resp_is_error(response) || length(complaint) > 0) {
    is_plain <- identical(httr2::resp_content_type(response), "text/plain") &&
      httr2::resp_has_body(response)
    cause <- c(complaint, field("message$"), if (is_plain) httr2::resp_body_string(response))
    stop(paste(
      c(sprintf("HTTP %d.", httr2::resp_status(response)), utils::head(cause, 1)),
      collapse = " "
    ))
  }
  if (length(refusal <- field("[.]refusal$")) > 0) {
    return(list(reply = refusal[1], cut = NA))
  }
  if (length(fields) == 0) {
    stop("The response is empty, or is not JSON.")
  }
  # A chat with tools may go on to further requests, which are sent as usual.
  once <- function(req) {
    on.exit(response <<- NULL)
    response
  }
  chat <- chat$clone()
  # ellmer would warn of each reply that is cut short. They are counted instead.
  suppressWarnings(httr2::with_mocked_responses(once, chat$chat(prompt, echo = "none")))
  turn <- chat$last_turn()
  reason <- as.character(S7::prop(turn, "finish_reason"))
  is_cut <- reason %in% c("max_tokens", "context_window", "content_filter")
  list(
    reply = paste(S7::prop(turn, "text"), collapse = ""),
    cut = if (isTRUE(is_cut)) reason else NA
  )
}

# Hides what httr2 marks as secret in the request's headers, since a service may repeat it.
without_secrets <- function(text, request) {
  if (is.null(request)) {
    return(text)
  }
  headers <- httr2::req_get_headers(request, "reveal")
  secret <- headers[!names(headers) %in% names(httr2::req_get_headers(request, "drop"))]
  for (key in setdiff(sub("^(Bearer|Basic) ", "", unlist(secret)), "")) {
    text <- gsub(key, "<hidden>", text, fixed = TRUE)
  }
  text
}

# What is left once a model's reasoning is taken off. Some services leave out the opening tag.
final_answer <- function(replies) trim(sub("(?s)^.*</think>", "", replies, perl = TRUE))
