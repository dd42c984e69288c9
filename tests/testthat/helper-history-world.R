# The world in which a history is played: its true answers, its troubles, and its sources.

# The run is `x`. The world has its first `size` experts, of whom the source lacks the first few.
new_world <- function(job) {
  world <- list2env(draw_world(job))
  world$job <- job
  world$size <- job$experts
  world$lacked <- 0
  world$kind <- job$source
  world$missing <- job$missing
  world$trouble <- job$trouble
  world$luck <- matrix(stats::runif(length(world$means)), nrow(world$means))
  world$dark <- 0
  world$given <- data.frame(expert = integer(), task = integer(), value = double())
  world$renewed <- 0
  world$prices <- if (isTRUE(job$prices)) round(stats::runif(job$tasks, 0.5, 3), 1)
  each <- c(nearest = 1.5 * job$tasks + 20, batched = 600, mixture = 30, sequential = 1500)
  world$ample <- ceiling(each[[job$method]] * job$experts * mean(world$prices %||% 1))
  dir.create(world$folder <- tempfile())
  world
}

true_answers <- function(world, expert, task) {
  means <- world$means[cbind(expert, task)]
  if (world$job$method == "nearest") {
    means
  } else if (world$job$answers == "amounts") {
    means + stats::rnorm(length(means))
  } else {
    1 * (stats::runif(length(means)) < means)
  }
}

# Under "close", an NA would say that the table has no answer, so nothing else fails then.
would_fail <- function(world, expert, task) {
  trouble <- world$trouble
  is_hit <- expert %in% (world$job$experts + 1 - trouble$who)
  own_row <- world$means[cbind(world$truth[expert], task)]
  fails <- switch(
    trouble$kind,
    none = FALSE,
    random = stats::runif(length(expert)) < trouble$share,
    task = world$luck[1, task] < trouble$share / 2,
    expert = expert %in% trouble$who & world$luck[cbind(expert, task)] < trouble$share,
    dead = expert %in% trouble$who,
    odd = (world$means[cbind(expert, task)] != own_row) %in% TRUE,
    late = is_hit & task > trouble$share * world$job$tasks
  )
  world$missing == "retry" & (fails | world$dark > 0)
}

# One call of the source, which is on record.
world_answers <- function(world, expert, task) {
  value <- true_answers(world, expert, task)
  value[would_fail(world, expert, task)] <- NA
  world$dark <- max(0, world$dark - 1)
  world$given <- vctrs::vec_rbind(world$given, data.frame(expert, task, value))
  value
}

# The arguments that say what the answers are.
answer_kind <- function(job) {
  if (job$answers == "options") {
    list(categorical = TRUE)
  } else if (job$answers == "amounts" && job$method != "nearest") {
    list(sigma = 1)
  } else {
    list(bounds = 0:1)
  }
}

# Its experts come in any order once there are newcomers. A function fails after so many `calls`.
world_bandit <- function(world, calls = Inf) {
  job <- world$job
  experts <- (world$lacked + 1):world$size
  if (world$size > job$experts && world$lacked == 0) {
    experts <- c(sample(job$experts), experts[-seq_len(job$experts)])
  }
  ids <- paste0("e", experts)
  if (world$kind == "function") {
    f <- function(expert, task) {
      stopifnot("The service broke." = (calls <<- calls - 1) >= 0)
      world_answers(world, expert_numbers(expert), task)
    }
    source <- list(f, ids, job$tasks, missing = world$missing, chunk_size = world$job$experts * 20)
    return(do.call(bandit_function, c(source, answer_kind(job))))
  }
  if (world$kind == "simulation") {
    simulate <- if (job$answers == "amounts") bandit_gaussian else bandit_bernoulli
    return(simulate(`rownames<-`(world$means[experts, , drop = FALSE], ids)))
  }
  do.call(bandit_replay, c(list(world_table(world, experts)), answer_kind(job)))
}

expert_numbers <- function(ids) as.integer(substring(ids, 2))

world_table <- function(world, experts) {
  cells <- expand.grid(expert = seq_len(nrow(world$means)), task = seq_len(world$job$tasks))
  values <- withr::with_seed(world$job$seed, true_answers(world, cells$expert, cells$task))
  ids <- list(paste0("e", experts), seq_len(world$job$tasks))
  `dimnames<-`(matrix(values, nrow(world$means))[experts, , drop = FALSE], ids)
}
