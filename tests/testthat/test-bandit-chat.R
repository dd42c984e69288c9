skip_if_not_installed("ellmer")
skip_if_not_installed("webfakes")

server <- local_chat_service()
chats_of <- function(...) local_chats(server, ...)
requests <- function(model) sum(chat_requests(server) %in% model)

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
  expect_equal(requests("dead"), 2)
  expect_true(requests("full") %in% 5:10)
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
  limit <- new_rate_limit(chats = 1, max_active = 2, rpm = 3)
  expect_identical(replicate(3, limit$admit(1)), c(TRUE, TRUE, FALSE))
  replicate(2, limit$release())
  expect_identical(replicate(2, limit$admit(1)), c(TRUE, FALSE))
})

test_that("a chat that must wait holds up no other, and one that is always refused waits no more", {
  limit <- new_rate_limit(2, 9, 9)
  expect_true(limit$pause(1, tries = 1, asked = 30))
  expect_identical(c(limit$admit(1), limit$admit(2)), c(FALSE, TRUE))
  expect_false(limit$pause(1, most_tries, 30))
  expect_false(limit$pause(1, 1, 30))
  expect_true(limit$admit(1))
  limit$forgive(1)
  expect_true(limit$pause(1, 1, NA))
})

test_that("a 429 with no body is waited for", {
  expect_identical(query_bandit(bandit_chat(chats_of("terse"), "1"), "terse", 1), "2 in 1")
  expect_equal(requests("terse"), 2)
})

test_that("as many requests are under way at once as `max_active` says", {
  # This model answers only once it has been asked twelve times.
  withr::local_options(ellmer_timeout_s = 20)
  bandit <- bandit_chat(chats_of("crowded"), paste(1:12), max_active = 12)
  expect_identical(query_bandit(bandit, "crowded", 1:12), paste(2 * 1:12, "in 1"))
})

test_that("reasoning is taken off, and an empty reply or a refusal is an answer", {
  models <- c("thinking", "closing", "empty", "null", "refusing")
  bandit <- bandit_chat(chats_of(models), "1")
  replies <- expect_silent(query_bandit(bandit, models, 1))
  expect_identical(replies, c("2 in 1", "2 in 1", "(empty)", "(empty)", "I cannot."))
  expect_match(subset(bandit$replies(), expert == "thinking")$reply, "<think>")
  expect_identical(
    query_bandit(bandit_chat(chats_of(models), "1", nzchar), models, 1),
    c(1, 1, 0, 0, 1)
  )
})

test_that("an error in the body of a success is a failed call, and its key is hidden", {
  bandit <- bandit_chat(chats_of(c("sly", "leaky")), "1", function(reply) FALSE)
  expect_message(grade <- query_bandit(bandit, "sly", 1), "Overloaded")
  expect_identical(grade, NA_real_)
  expect_message(query_bandit(bandit, "leaky", 1), "Bad key <hidden>")
  expect_no_match(bandit$replies()$error, chat_key, fixed = TRUE)
})

test_that("replies that are cut off or filtered are recorded, and counted by chat", {
  bandit <- bandit_chat(chats_of(c("long", "filtered", "double")), c("1", "2"), nzchar)
  expect_message(
    query_bandit(bandit, c("long", "long", "filtered", "double"), c(1, 2, 1, 1)),
    '2 from "long", 1 from\\s+"filtered"[.]'
  )
  expect_setequal(bandit$replies()$cut, c("max_tokens", "content_filter", NA))
})

test_that("a grade gets the task's id only if it asks for it", {
  got <- function(grade) {
    query_bandit(
      bandit_chat(chats_of("double"), c(q = "1"), grade, categorical = TRUE),
      "double",
      "q"
    )
  }
  expect_identical(got(function(reply, right = "A") right), "A")
  expect_identical(got(function(reply, id) id), "q")
  expect_identical(got(function(reply, right = "A", task = "none") paste(right, task)), "A q")
  expect_identical(got(function(reply, ...) paste("with", ...length())), "with 0")
})

test_that("a checkpoint keeps each reply as it comes, and refuses other prompts", {
  withr::local_seed(1)
  path <- withr::local_tempfile()
  prompts <- paste(1:12)
  verify <- function(grade, prompts) {
    bandit <- bandit_chat(
      chats_of(c("steady", "steady"), c("a", "b")),
      prompts,
      grade,
      categorical = TRUE
    )
    suppressMessages(verify_experts(bandit, "a", tolerance = 0.5, checkpoint = path))
  }
  expect_refusal(verify(function(reply) stop("oops"), prompts), "callback")
  expect_gt(requests("steady"), 0)
  expect_refusal(verify(identity, rev(prompts)), "checkpoint", "prompts")
  fit <- verify(identity, prompts)
  expect_identical(tidy(fit)$as_claimed, c(TRUE, TRUE))
  expect_equal(requests("steady"), fit$queries)

  reordered <- bandit_chat(chats_of(c("steady", "steady"), c("a", "b")), rev(prompts))
  expect_refusal(audit_groups(fit, reordered, 20), "argument", "other prompts")
  expect_refusal(resume_clustering(fit, reordered, 20), "argument", "other prompts")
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
