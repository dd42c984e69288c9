# Starting from a log, and adding experts.   Rscript bench/history.R [runs = 300] [part of a title]
source("bench/common.R")
runs <- setting(1, 300)

# 60 experts and 500 tasks. Each group but the first has a gap of 1.5 on five tasks.
world <- function(k, n = 60) {
  centres <- matrix(0, k, 500)
  centres[cbind(rep(2:k, each = 5), sample(500, 5 * (k - 1)))] <- 1.5
  many_groups(centres + rep(rnorm(500, sd = 10), each = k), sample(rep_len(seq_len(k), n)))
}
log_of <- function(inst, draws) {
  means <- as.matrix(inst)
  cell <- rep(seq_along(means), draws)
  data.frame(expert = row(means)[cell], task = col(means)[cell], value = rnorm(cell, means[cell]))
}

logs <- function(k) {
  found <- over_seeds(runs, function() {
    inst <- world(k)
    useful <- apply(inst$centres, 2, sd) > 0
    run <- function(history, means = inst) {
      fit <- cluster_experts(bandit_gaussian(means), k = k, history = history)
      c(fit$queries, !same_partition(fit, inst))
    }
    c(
      run(NULL),
      run(log_of(inst, 2)),
      run(log_of(inst, 1)),
      run(log_of(world(k), 2)),
      run(NULL, as.matrix(inst)[, useful])
    )
  })
  means <- matrix(colMeans(found), 2)
  data.frame(
    k = k,
    history = c(
      "none",
      "two draws a cell",
      "one draw a cell",
      "another instance's",
      "(tasks known)"
    ),
    mean = round(means[1, ]),
    `of none (%)` = round(100 * means[1, ] / means[1, 1]),
    `errors (%)` = round(100 * means[2, ], 1),
    check.names = FALSE
  )
}
section("Logs", rbind(logs(2), logs(4)))

section("A log of ten million rows", {
  inst <- sparse_instance(5000, 1000, 5, 1.5)
  log <- transform(log_of(inst, 2), expert = paste0("e", 1:5000)[expert])[sample(1e7), ]
  row.names(log) <- NULL
  by_row(data.frame(method = c("sequential", "mixture")), function(row) {
    method <- get(paste0("method_", row$method))()
    gc(reset = TRUE)
    time <- system.time(
      start_study(paste0("e", 1:5000), 1000, 1, method = method, budget = 1e5, history = log)
    )
    peak <- grep("VmHWM", readLines("/proc/self/status"), value = TRUE)
    cbind(
      row,
      seconds = round(time[["elapsed"]], 1),
      MB = as.numeric(gsub("\\D", "", peak)) %/% 1024
    )
  })
})

# Ten experts join the 60. With `odd`, the last of them has this mean on group 2's tasks.
newcomers <- function(k, odd = NA) {
  found <- over_seeds(runs, function() {
    inst <- world(k, 70)
    means <- as.matrix(inst)
    if (!is.na(odd)) {
      means[70, ] <- inst$centres[1, ] + odd / 1.5 * (inst$centres[2, ] - inst$centres[1, ])
    }
    fit <- cluster_experts(bandit_gaussian(means[1:60, ]), k = k)
    more <- suppressWarnings(add_experts(fit, bandit_gaussian(means)))
    sound <- seq_len(70 - !is.na(odd))
    c(
      queries = more$queries - fit$queries,
      rounds = more$rounds - fit$rounds,
      error = !same_partition(unname(more$groups[sound]), inst$groups[sound]),
      flagged = 70 %in% more$checks$misfits
    )
  })
  data.frame(
    k = k,
    `the last's mean` = if (is.na(odd)) "a group's" else odd,
    mean = round(mean(found$queries)),
    most = max(found$queries),
    rounds = round(mean(found$rounds)),
    `errors (%)` = percent(found$error),
    `last flagged (%)` = percent(found$flagged),
    check.names = FALSE
  )
}
section(
  "Ten newcomers",
  rbind(newcomers(2), newcomers(2, 0.75), newcomers(2, 3), newcomers(4), newcomers(4, 3))
)

section("80 senators predict the other 22", {
  party <- senate109$members$party
  by_row(data.frame(cells = c(10, 20)), function(row) {
    found <- over_seeds(runs, function() {
      known <- sample(102, 80)
      bandit <- bandit_replay(senate109$votes[known, ])
      fit <- quiet_fit(bandit, method = method_once(), budget = 80 * row$cells)
      republican <- which.max(tapply(party[known] == "R", fit$groups, mean))
      found <- predict(fit, senate109$votes[-known, ])
      astray <- is.na(found$guess) | (found$guess == republican) != (party[-known] == "R")
      c(wrong = sum(astray[party[-known] != "Indep"]), unlike = sum(found$fits %in% FALSE))
    })
    cbind(row, lapply(found, with_error, 2))
  })
})
