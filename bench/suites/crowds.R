# Real crowds' labels and workers. docs/crowds.md has the tables.

crowd_names <- c("bluebird", "rte", "web", "product", "ms", "sp_amt", "dog", "tweets", "cf")
tuned_crowds <- crowd_names[1:5]

real_crowd <- function(name) {
  read <- function(file) {
    read.csv(data_folder(file.path("crowds", name, file)), colClasses = c(value = "character"))
  }
  gold <- read("gold.csv.gz")
  list(answers = read("long.csv.gz"), gold = setNames(gold$value, gold$task))
}
crowd_cases <- function(names = crowd_names, ...) {
  lapply(setNames(nm = names), function(name) {
    case(name, ..., needs = "data/crowds", tuned = name %in% tuned_crowds)
  })
}

quiet_crowd <- function(...) suppressMessages(cluster_crowd(...))
share_right <- function(labels, gold) mean((labels[names(gold)] == gold) %in% TRUE)
# A tie counts by its share.
right_by_vote <- function(answers, gold) {
  votes <- unclass(table(answers$task, answers$value))[names(gold), ]
  leads <- votes == apply(votes, 1, max)
  mean(leads[cbind(names(gold), gold)] / rowSums(leads))
}
# So many random answers of each item.
thinned <- function(answers, each) {
  answers <- answers[sample.int(nrow(answers)), ]
  answers[ave(seq_len(nrow(answers)), answers$task, FUN = seq_along) <= each, ]
}

# The best of BWA, iBCC and EBCC on each table, from Yuan Li's code.
best_peer <- c(88.9, 93.1, 82.2, 93.8, 79.0, 94.6, 83.9, 96.0, 89.3) / 100

whole_table <- function(name) {
  job <- real_crowd(name)
  crowd <- quiet_crowd(job$answers)
  marked <- job$answers[job$answers$task %in% names(job$gold), ]
  marked$truth <- job$gold[as.character(marked$task)]
  kappas <- vapply(
    split(marked, marked$expert),
    function(own) {
      options <- union(own$value, own$truth)
      by_chance <- sum(table(factor(own$value, options)) * table(factor(own$truth, options))) /
        nrow(own)^2
      if (nrow(own) >= 20) (mean(own$value == own$truth) - by_chance) / (1 - by_chance) else NA
    },
    0
  )
  workers <- tidy(crowd)
  is_poor <- names(kappas) %in% workers$expert[workers$verdict == "poor"]
  c(
    right = share_right(fitted(crowd), job$gold),
    vote = right_by_vote(job$answers, job$gold),
    peer = best_peer[crowd_names == name],
    low = sum(kappas < 0.2, na.rm = TRUE),
    low_named = sum(is_poor & kappas < 0.2, na.rm = TRUE),
    high = sum(kappas > 0.4, na.rm = TRUE),
    high_named = sum(is_poor & kappas > 0.4, na.rm = TRUE)
  )
}

few_answers <- function(name) {
  job <- real_crowd(name)
  whole <- fitted(quiet_crowd(job$answers))
  unlist(lapply(c(three = 3, four = 4, five = 5), function(each) {
    answers <- thinned(job$answers, each)
    crowd <- quiet_crowd(answers)
    labels <- fitted(crowd)
    c(
      lead = share_right(labels, job$gold) - right_by_vote(answers, job$gold),
      changed = if (nrow(job$answers) >= 10 * length(whole)) {
        sum(labels != whole[names(labels)])
      } else {
        NA
      },
      expected = glance(crowd)$expected_wrong
    )
  }))
}

# Workers walk in as often as they did, and can answer only what the record has for them. A pilot
# has three answers to each of 20 items.
walking_in <- function(name, each = 4, size = 10) {
  job <- real_crowd(name)
  record <- job$answers[!duplicated(job$answers[c("expert", "task")]), ]
  tasks <- unique(record$task)
  own <- split(record, record$expert)
  answers <- thinned(record[record$task %in% sample(tasks, 20), ], 3)
  fitted_on <- 0
  present <- vapply(own, nrow, 0)
  while (any(present > 0) && (left <- each * length(tasks) - nrow(answers)) > 0) {
    if (nrow(answers) > 1.25 * fitted_on) {
      crowd <- quiet_crowd(answers, tasks = tasks)
      fitted_on <- nrow(answers)
      present <- vapply(own, nrow, 0)
    }
    worker <- sample.int(length(own), 1, prob = present)
    rows <- own[[worker]]
    asked <- next_tasks(crowd, answers, rows$expert[1], min(size, left), tasks = rows$task)
    answers <- rbind(answers, rows[rows$task %in% asked$task, ])
    present[worker] <- present[worker] * (nrow(asked) > 0)
  }
  random <- thinned(record, 5)
  c(
    answers = nrow(answers) / length(tasks),
    right = share_right(fitted(quiet_crowd(answers, tasks = tasks)), job$gold),
    random = share_right(fitted(quiet_crowd(random)), job$gold),
    vote = right_by_vote(random, job$gold)
  )
}

# Each answer is of a random worker, who is right with its own `accuracy`, and otherwise picks at
# random.
simulated_crowd <- function(accuracy, items, each, options = 2) {
  truth <- sample.int(options, items, TRUE)
  task <- rep(seq_len(items), each)
  expert <- sample.int(length(accuracy), length(task), TRUE)
  wrong <- (truth[task] + sample.int(options - 1, length(task), TRUE) - 1) %% options + 1
  data.frame(
    expert,
    task,
    value = LETTERS[ifelse(runif(length(task)) < accuracy[expert], truth[task], wrong)]
  )
}

sound_crowd <- function(workers, least, items, each, options = 2) {
  crowd <- quiet_crowd(simulated_crowd(runif(workers, least, 0.95), items, each, options))
  c(anyone = glance(crowd)$poor > 0)
}

fitting_time <- function(answers, options) {
  table <- simulated_crowd(runif(answers / 200, 0.5, 0.95), answers / 5, 5, options)
  c(seconds = seconds(quiet_crowd(table)), megabytes = peak_megabytes())
}
serving_time <- function(name, with_answers) {
  answers <- real_crowd(name)$answers
  crowd <- quiet_crowd(answers[-1, ])
  workers <- sample(answers$expert, 30)
  times <- vapply(
    workers,
    function(worker) seconds(next_tasks(crowd, if (with_answers) answers, worker)),
    0
  )
  c(seconds = median(times), megabytes = peak_megabytes())
}

list(
  `crowds-whole` = benchmark(
    "crowd",
    quick(crowd_cases()),
    whole_table,
    runs = 1,
    list(
      `items right (%)` = higher(~right),
      `by vote (%)` = shown(~vote),
      `by the best peer (%)` = shown(~peer),
      `workers under 0.2` = shown(~low),
      `of them called poor` = higher(~low_named),
      `workers over 0.4` = shown(~high),
      `of those called poor` = lower(~high_named)
    ),
    overall = overall_mean("items right (%)", "by vote (%)", "by the best peer (%)")
  ),
  `crowds-few` = benchmark(
    "crowd",
    crowd_cases(),
    few_answers,
    runs = 20,
    list(
      `ahead of the vote with three (%)` = higher(~three.lead),
      `with four (%)` = higher(~four.lead),
      `with five (%)` = higher(~five.lead),
      `with four, labels changed over expected` = shown(~ four.changed / four.expected)
    )
  ),
  `crowds-walking` = benchmark(
    "crowd",
    crowd_cases(c("rte", "web", "sp_amt", "dog", "tweets")),
    walking_in,
    runs = 4,
    list(
      `answers an item` = lower(~answers),
      `items right (%)` = higher(~right),
      `from five random answers (%)` = shown(~random),
      `from those by vote (%)` = shown(~vote)
    ),
    overall = overall_mean(
      "answers an item",
      "items right (%)",
      "from five random answers (%)",
      "from those by vote (%)"
    )
  ),
  `crowds-sound` = benchmark(
    "crowd",
    list(
      `100 workers from 70% right, with 25 answers each` = case(100, 0.7, 500, 5, tuned = TRUE),
      `300 from 80%, with 10 each` = case(300, 0.8, 1000, 3, tuned = TRUE),
      `30 from 65%, with 100 each` = case(30, 0.65, 600, 5, tuned = TRUE),
      `100 from 50% on five options, with 25 each` = case(100, 0.5, 500, 5, 5, tuned = TRUE)
    ),
    sound_crowd,
    runs = 200,
    list(`runs that call anyone poor (%)` = lower(~anyone))
  ),
  `crowds-speed` = benchmark(
    "work",
    list(
      `fit 100,000 answers of two options` = case(fitting_time, 1e5, 2),
      `fit a million` = case(fitting_time, 1e6, 2),
      `fit a million of five options` = case(fitting_time, 1e6, 5),
      `serve a worker of product` = case(serving_time, "product", FALSE, needs = "data/crowds"),
      `likewise, reading all answers anew` = case(
        serving_time,
        "product",
        TRUE,
        needs = "data/crowds"
      )
    ),
    function(work, ...) work(...),
    runs = 3,
    list(`milliseconds` = shown(~ 1000 * seconds), `megabytes` = shown(~megabytes)),
    timed = TRUE
  )
)
