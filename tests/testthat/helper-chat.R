# A local chat service whose models are named for how they behave. It notes each request.

chat_key <- "sk-not-a-real-key"

chat_app <- function() {
  app <- webfakes::new_app()
  app$use(webfakes::mw_json())
  app$locals$asked <- character()
  # The app runs in another process, which has only what it holds.
  app$locals$failure <- `environment<-`(chat_failure, baseenv())
  app$locals$choice <- `environment<-`(chat_choice, baseenv())
  app$get("/asked", function(req, res) res$send_json(req$app$locals$asked))
  app$post("/v1/chat/completions", function(req, res) {
    model <- req$json$model
    locals <- req$app$locals
    if (is.null(res$locals$turn)) {
      locals$asked <- c(locals$asked, model)
      res$locals$turn <- sum(locals$asked == model)
    }
    if (model == "slow" || model == "crowded" && sum(locals$asked == model) < 12) {
      return(res$delay(if (model == "slow") 60 else 0.05))
    }
    failure <- locals$failure(model, res$locals$turn, req$get_header("Authorization"))
    if (!is.null(failure)) {
      res$set_status(failure[[1]])$set_header("Retry-After", "0")
      return(res$set_type("json")$send(failure[[2]]))
    }
    res$send_json(list(choices = list(locals$choice(model, req$json$messages))), auto_unbox = TRUE)
  })
  app
}

# A status and a body, or NULL. It is the model's request number `turn`.
chat_failure <- function(model, turn, authorization) {
  switch(
    model,
    busy = if (turn %% 3 == 1) list(429, '{"error": "Wait"}'),
    terse = if (turn == 1) list(429, ""),
    full = list(429, '{"error": "Wait"}'),
    dead = list(503, "Unavailable"),
    cut = list(502, "{"),
    garbled = list(200, "{"),
    sly = list(200, '{"error": {"message": "Overloaded"}}'),
    leaky = list(401, sprintf('{"error": {"message": "Bad key %s"}}', substring(authorization, 8)))
  )
}

chat_choice <- function(model, turns) {
  number <- as.integer(utils::tail(unlist(turns[[length(turns)]]$content), 1))
  reply <- paste(if (model == "triple") 3 * number else 2 * number, "in", length(turns))
  message <- switch(
    model,
    thinking = list(content = paste0("<think>Let me\nsee.</think>\n\n", reply)),
    closing = list(content = paste("Let me see.</think>", reply)),
    empty = list(content = ""),
    null = list(),
    refusing = list(refusal = "I cannot."),
    list(content = reply)
  )
  reason <- switch(model, long = "length", filtered = "content_filter", "stop")
  list(message = c(list(role = "assistant"), message), finish_reason = reason)
}

local_chat_service <- function(frame = parent.frame()) {
  withr::local_envvar(no_proxy = "127.0.0.1", NO_PROXY = "127.0.0.1", .local_envir = frame)
  options <- webfakes::server_opts(num_threads = 16)
  webfakes::local_app_process(chat_app(), opts = options, .local_envir = frame)
}

local_chats <- function(server, models, ids = models) {
  chat <- function(model) {
    ellmer::chat_openai_compatible(server$url("/v1"), model = model, credentials = function() {
      chat_key
    })
  }
  stats::setNames(lapply(models, chat), ids)
}

# The model of each request so far.
chat_requests <- function(server) {
  unlist(httr2::resp_body_json(httr2::req_perform(httr2::request(server$url("/asked")))))
}
