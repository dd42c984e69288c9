# A small gateway. Its references and endpoints serve two models in turn, with slips. There is a
# third model, which differs from the first on 40% of the tasks.

model_replies <- function(tasks = 1000) {
  large <- sample(LETTERS[1:10], tasks, TRUE)
  differing <- function(share) replace(large, stats::runif(tasks) < share, sample(letters, 1))
  rbind(large, small = differing(0.5), foreign = differing(0.4), sorry = "Sorry")
}

endpoint_ids <- c(paste0("ref", 1:4), paste0("ep", 1:4))
endpoint_models <- stats::setNames(rep(c("large", "small"), 4), endpoint_ids)

# Those in `to` give that model's reply on a `share` of their calls.
endpoints <- function(replies, to = NULL, share = 1, slips = 0.02, ids = endpoint_ids) {
  reply <- function(expert, task) {
    is_changed <- expert %in% names(to) & stats::runif(length(task)) < share
    model <- ifelse(is_changed, as.character(to)[match(expert, names(to))], endpoint_models[expert])
    given <- replies[cbind(match(model, rownames(replies)), task)]
    slipped <- which(stats::runif(length(task)) < slips)
    replace(given, slipped, paste("slip", sample.int(1e6, length(slipped))))
  }
  bandit_function(reply, ids, ncol(replies), categorical = TRUE)
}

verified <- function(bandit, ...) {
  suppressMessages(verify_experts(bandit, endpoint_models[1:4], endpoint_models[5:8], ...))
}

# The same replies wherever the fixtures are made or read.
fixture_replies <- function() withr::with_seed(1, model_replies(300))
