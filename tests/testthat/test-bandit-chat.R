skip_if_not_installed("ellmer")
skip_if_not_installed("webfakes")

# A service whose models are named for how they behave. It notes each request.
service <- webfakes::new_app()
service$use(webfakes::mw_json())
service$locals$asked <- character()
service$get("/asked", function(req, res) res$send_json(req$app$locals$asked))
service$post("/v1/chat/completions", function(req, res) {
  if (!is.null(res$locals$waited)) {
    return("next")
  }
  locals <- req$app$locals
  locals$asked <- c(locals$asked, req$json$model)
  res$locals$waited <- TRUE
  if (req$json$model == "slow") res$delay(60) else "next"
})
service$post("/v1/chat/completions", function(req, res) {
  model <- req$json$model
  if (model == "busy" && sum(req$app$locals$asked == "busy") %% 3 == 1 || model == "full") {
    return(res$set_status(429)$set_header("Retry-After", "0")$send_json(list(error = "Wait")))
  }
  if (model == "dead") {
    return(res$set_status(503)$send("Unavailable"))
  }
  if (model %in% c("cut", "garbled")) {
    return(res$set_status(if (model == "cut") 502 else 200)$set_type("json")$send("{"))
  }
  turns <- req$json$messages
  number <- as.integer(utils::tail(unlist(turns[[length(turns)]]$content), 1))
  reply <- paste(if (model == "triple") 3 * number else 2 * number, "in", length(turns))
  choice <- list(message = list(role = "assistant", content = reply), finish_reason = "stop")
  res$send_json(list(choices = list(choice)), auto_unbox = TRUE)
})
server <- webfakes::local_app_process(service, opts = webfakes::server_opts(num_threads = 8))
withr::local_envvar(no_proxy = "127.0.0.1", NO_PROXY = "127.0.0.1")

chats_of <- function(models, ids = models, url = server$url("/v1")) {
  chat <- function(model) {
    ellmer::chat_openai_compatible(url, model = model, credentials = function() "none")
  }
  stats::setNames(lapply(models, chat), ids)
}
requests <- function(model) {
  response <- httr2::req_perform(httr2::request(server$url("/asked")))
  sum(unlist(httr2::resp_body_json(response)) %in% model)
}

test_that("replies come in order, each from a fresh conversation, and can be graded", {
  chats <- chats_of(c("double", "triple"))
  bandit <- bandit_chat(chats, c(a = "1", b = "2"))
  replies <- query_bandit(bandit, c("triple", "double", "triple"), c("b", "a", "b"))
  expect_identical(replies, c("6 in 1", "2 in 1", "6 in 1"))
  expect_length(chats$triple$get_turns(), 0)
  doubles <- function(reply, task) startsWith(reply, paste(2 * task))
  graded <- bandit_chat(chats, list("1", "2"), doubles)
  expect_identical(query_bandit(graded, c("double", "triple"), 2), c(1, 0))
  expect_setequal(graded$replies()$reply, c("4 in 1", "6 in 1"))
  lengths <- bandit_chat(chats, "7", function(reply) nchar(reply), bounds = c(0, 9))
  expect_identical(query_bandit(lengths, "double", 1), 7)
})

test_that("failures are NA, have a message, and cost no other reply", {
  models <- c("dead", "cut", "garbled", "full", "double")
  bandit <- bandit_chat(chats_of(models), c("1", "2"))
  expect_message(replies <- query_bandit(bandit, rep(models, 2), rep(1:2, each = 5)), "failed")
  expect_identical(replies, c(rep(NA, 4), "2 in 1", rep(NA, 4), "4 in 1"))
  expect_match(subset(bandit$replies(), expert == "dead")$error, "503")
  expect_equal(c(requests("dead"), requests("full")), c(2, 10))
  expect_no_message(query_bandit(bandit, "dead", 1))
})

test_that("a request that times out is NA", {
  withr::local_options(ellmer_timeout_s = 1)
  expect_message(reply <- query_bandit(bandit_chat(chats_of("slow"), "1"), "slow", 1), "Timeout")
  expect_identical(reply, NA_real_)
})

test_that("a request that meets the service's rate limit is sent again", {
  bandit <- bandit_chat(chats_of("busy"), paste(1:6), max_active = 2)
  expect_identical(query_bandit(bandit, "busy", 1:6), paste(2 * 1:6, "in 1"))
  expect_equal(requests("busy"), 9)
})

test_that("no more requests are admitted than the limits allow", {
  limit <- new_rate_limit(max_active = 2, rpm = 3)
  expect_identical(replicate(3, limit$admit()), c(TRUE, TRUE, FALSE))
  replicate(2, limit$release())
  expect_identical(replicate(2, limit$admit()), c(TRUE, FALSE))
  paused <- new_rate_limit(2, 3)
  paused$pause(NA, 30)
  expect_false(paused$admit())
})

test_that("a run sorts endpoints beside a dead one, and a failing grade loses no reply", {
  withr::local_seed(1)
  models <- c("double", "triple", "double", "triple", "dead")
  broken <- TRUE
  grade <- function(reply, task) if (broken) stop("oops") else startsWith(reply, paste(2 * task))
  bandit <- bandit_chat(chats_of(models, letters[1:5]), paste(1:12), grade)
  before <- requests(models)
  expect_refusal(
    cluster_experts(bandit, 0.05, method_nearest(), 90, known = c(a = "two", b = "three")),
    "callback"
  )
  broken <- FALSE
  fit <- suppressMessages(resume_clustering(rescued_fit(), bandit))
  expect_identical(tidy(fit)$group_name, c("two", "three", "two", "three", NA))
  expect_equal(requests(models) - before, fit$queries)
})

test_that("bad chats, prompts and options are refused", {
  chats <- chats_of("double")
  expect_refusal(bandit_chat(unname(chats), "1"), "argument", "named list")
  expect_refusal(bandit_chat(chats$double, "1"), "argument", "named list")
  expect_refusal(bandit_chat(chats, c("1", NA)), "argument", "prompts")
  expect_refusal(bandit_chat(chats, "1", grade = 1), "argument", "grade")
  expect_refusal(bandit_chat(chats, "1", rpm = 0), "argument", "rpm")
  expect_refusal(bandit_chat(chats, "1", on_error = "stop"), "argument", "bandit_function")
  expect_refusal(
    query_bandit(bandit_chat(chats, "1", function(reply) 1:2), "double", 1),
    "callback"
  )
})
