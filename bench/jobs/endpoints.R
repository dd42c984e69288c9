# Endpoints that give real models' replies, and the plain test that is their rival.

# A row for each expert of an outside table of replies. Tasks that any of them lacks are left out.
read_replies <- local({
  kept <- list()
  function(name, ids = NULL) {
    if (is.null(kept[[name]])) {
      wide <- read.csv(data_folder(file.path(name, "wide.csv.gz")), colClasses = "character")
      rows <- if (is.null(ids)) seq_along(wide$id) else match(ids, wide$id)
      replies <- unname(as.matrix(wide[rows, -(1:2)]))
      rownames(replies) <- if (is.null(ids)) wide$id else names(ids)
      kept[[name]] <<- replies[, colSums(is.na(replies) | replies == "") == 0]
    }
    kept[[name]]
  }
})

chosen_options <- function() {
  models <- c(
    large = "Meta-Llama-3_1-70B-Instruct",
    small = "Meta-Llama-3_1-8B-Instruct",
    sibling = "Meta-Llama-3_1-70B",
    foreign = "Qwen1.5-72B-Chat"
  )
  read_replies("mmlupro", models)
}

# References and endpoints serve the `models` in turn, on 1,000 questions and with 2% of slips.
# `changed(to, share)` is the bandit once the first endpoint gives that row's reply on a share of
# its calls. No model gives the reply of the row "junk".
replies_job <- function(endpoints = 8, references = 4, models = c("large", "small")) {
  replies <- chosen_options()
  replies <- rbind(replies[, sample.int(ncol(replies), 1000)], junk = "junk")
  ids <- c(paste0("ref", seq_len(references)), paste0("ep", seq_len(endpoints)))
  served <- setNames(rep_len(models, length(ids)), ids)
  changed <- function(to = "junk", share = 1) {
    reply <- function(expert, task) {
      model <- ifelse(expert == "ep1" & runif(length(task)) < share, to, served[expert])
      given <- replies[cbind(match(model, rownames(replies)), task)]
      ifelse(runif(length(task)) < 0.02, sample(LETTERS[1:10], length(task), TRUE), given)
    }
    bandit_function(reply, ids, 1000, categorical = TRUE)
  }
  is_reference <- seq_along(ids) <= references
  list(
    references = served[is_reference],
    claimed = served[!is_reference],
    bandit = changed(share = 0),
    changed = changed,
    odd = "ep1"
  )
}

# The same for so many endpoints of the gateway, of which one turns to the fourth model.
graded_job <- function(fixed, endpoints = 54) {
  job <- gateway_job(fixed, odd = FALSE)
  means <- job$means[seq_len(6 + endpoints), ]
  odd <- 6 + sample.int(endpoints, 1)
  fourth <- model_chances()["phi-2", ]
  if (runif(1) < fixed) {
    fourth <- xor(fourth >= 0.5, runif(length(fourth)) < 0.02)
  }
  claimed <- setNames(LETTERS[job$truth], seq_along(job$truth))[6 + seq_len(endpoints)]
  list(
    references = job$known,
    claimed = claimed,
    bandit = bandit_bernoulli(means),
    changed = function(...) bandit_bernoulli(replace(means, cbind(odd, seq_along(fourth)), fourth)),
    odd = odd
  )
}

verify_job <- function(job, bandit = job$bandit, tolerance = 0.1) {
  suppressMessages(verify_experts(bandit, job$references, job$claimed, tolerance))
}

# Two answers to every task from each model's references.
reference_rows <- function(job) {
  tasks <- job$bandit$tasks
  lapply(split(names(job$references), job$references), function(ids) {
    sapply(rep_len(ids, 2), function(id) query_bandit(job$bandit, id, tasks))
  })
}

# The plain two-sample test asks each endpoint so many random tasks. Where just one of three answers
# differs, a true copy of the references is that one a third of the time. Gives a row of those two
# counts for each endpoint.
odd_ones_out <- function(job, bandit, rows, each) {
  tasks <- sample(bandit$tasks, min(each, length(bandit$tasks)))
  answers <- query_bandit(
    bandit,
    rep(names(job$claimed), each = length(tasks)),
    rep(tasks, length(job$claimed))
  )
  answers <- matrix(answers, length(tasks), dimnames = list(NULL, names(job$claimed)))
  t(sapply(names(job$claimed), function(id) {
    pair <- rows[[job$claimed[[id]]]][tasks, , drop = FALSE]
    matches <- rowSums(pair == answers[, id])
    is_odd <- matches == 0 & pair[, 1] == pair[, 2]
    c(odd = sum(is_odd), all = sum(is_odd | matches == 1))
  }))
}
named_by_plain_test <- function(counts, level) {
  p_values <- pbinom(counts[, "odd"] - 1, counts[, "all"], 1 / 3, lower.tail = FALSE)
  rownames(counts)[p_values <= level / nrow(counts)]
}
