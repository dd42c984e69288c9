# The mixture on whole tables, beside k-means, mclust and pgmm.
#   Rscript bench/complete.R [seeds = 100] [part of a title] [a folder of wide tables]
source("bench/common.R")
source("bench/table-sets.R")
seeds <- setting(1, 100)
folder <- commandArgs(trailingOnly = TRUE)[3]

whole <- function(data, k, ...) {
  quiet_fit(bandit_replay(data, ...), method = method_once(), k = k, budget = length(data))
}
# An expert with no label is in a group of those.
rand_index <- function(groups, truth) {
  mclust::adjustedRandIndex(replace(groups, is.na(groups), 0)[!is.na(truth)], na.omit(truth))
}
from_package <- function(name, package) get(data(list = name, package = package))
labelled <- function(frame, truth, without = truth) {
  fixed_table(frame[setdiff(names(frame), without)], interaction(frame[truth], drop = TRUE), NA)
}

# Its default search, with a cap on iterations, without which one model never ends on brca.
by_mclust <- function(data, k) {
  withr::local_package("mclust")
  control <- mclust::emControl(itmax = c(1000, 50))
  mclust::Mclust(data, k, control = control, verbose = FALSE)$classification
}
# With one or two factors, from k-means. It takes many minutes on the larger tables.
by_pgmm <- function(data, k) {
  if (length(data) < 5000 && k < 5) {
    utils::capture.output(fit <- pgmm::pgmmEM(scale(data), k, 1:2, relax = TRUE))
    fit$map
  }
}
beside_rivals <- function(tables) {
  rows <- parallel::mclapply(names(tables), function(name) {
    table <- tables[[name]]()
    k <- length(unique(table$truth))
    fits <- lapply(1:2, function(seed) withr::with_seed(seed, whole(table$data, k)))
    index <- function(groups) if (is.null(groups)) NA else rand_index(groups, table$truth)
    set.seed(1)
    data.frame(
      table = name,
      size = paste(dim(table$data), collapse = " x "),
      k = k,
      factors = fits[[1]]$k_table$factors,
      mixture = index(fits[[1]]$groups),
      `k-means` = index(stats::kmeans(scale(table$data), k, 50, 25)$cluster),
      mclust = index(by_mclust(table$data, k)),
      pgmm = index(by_pgmm(table$data, k)),
      `two seeds` = rand_index(fits[[1]]$groups, fits[[2]]$groups),
      check.names = FALSE
    )
  })
  rows <- do.call(rbind, rows)
  cat("\nMeans:", round(colMeans(rows[5:8]), 2), "\n")
  rows[5:9] <- round(rows[5:9], 2)
  rows
}
section("Tables used in tuning", {
  beside_rivals(c(
    iris = labelled(iris, "Species"),
    banknote = labelled(from_package("banknote", "mclust"), "Status"),
    diabetes = labelled(from_package("diabetes", "mclust"), "class"),
    crabs = labelled(MASS::crabs, c("sp", "sex"), c("sp", "sex", "index")),
    `olive (region)` = labelled(dslabs::olive, "region", c("region", "area")),
    brca = fixed_table(dslabs::brca$x, dslabs::brca$y, NA)
  ))
})
section("Other tables", {
  beside_rivals(c(
    thyroid = labelled(from_package("thyroid", "mclust"), "Diagnosis"),
    wine = labelled(from_package("wine", "pgmm"), "Type"),
    coffee = labelled(from_package("coffee", "pgmm"), "Variety", c("Variety", "Country")),
    held_out_group_tables(NA)[c("olive (area)", "Glass", "Vehicle")]
  ))
})

seconds <- function(run) median(replicate(3, system.time(run())[["elapsed"]]))
# Indicators of the options, or the amounts with each gap at its task's mean.
as_numbers <- function(data) {
  columns <- lapply(as.data.frame(data), function(x) {
    if (is.numeric(x)) {
      return(replace(x, is.na(x), mean(x, na.rm = TRUE)))
    }
    1 * (outer(x, unique(na.omit(x)), `==`) & !is.na(x))
  })
  do.call(cbind, columns)
}
wide_table <- function(name) {
  frame <- read.csv(file.path(folder, name, "wide.csv.gz"), colClasses = c(group = "character"))
  data <- as.matrix(frame[-(1:2)])
  k <- length(unique(na.omit(frame$group)))
  numbers <- as_numbers(data)
  categorical <- if (is.character(data)) TRUE
  ours <- function() {
    suppressWarnings(cluster_experts(bandit_replay(data, categorical = categorical), k = k))$groups
  }
  theirs <- function() stats::kmeans(numbers, k, nstart = 25)$cluster
  data.frame(
    table = name,
    size = paste(dim(data), collapse = " x "),
    k = k,
    seconds = round(seconds(ours), 2),
    `k-means' seconds` = round(seconds(theirs), 2),
    index = round(rand_index(ours(), frame$group), 2),
    `k-means' index` = round(rand_index(theirs(), frame$group), 2),
    check.names = FALSE
  )
}
if (!is.na(folder)) {
  section("Wide tables", do.call(rbind, lapply(c("arc_llms", "hapmap", "mmlupro"), wide_table)))
}
section("Ten times the tasks", {
  by_row(data.frame(tasks = c(2000, 20000)), function(row) {
    chances <- matrix(stats::rbeta(4 * row$tasks, 2, 2), 4)[rep(1:4, 25), ]
    data <- matrix(stats::rbinom(length(chances), 1, chances), 100)
    cbind(row, seconds = seconds(function() cluster_experts(data, k = 4)))
  })
})

section("Traps", {
  source("tests/testthat/helper-traps.R")
  runs <- over_seeds(seeds, function() {
    wrong <- function(data, truth) scores(whole(data, 2)$groups, truth)$misplaced
    coins <- coin_table()
    rare <- rare_six_table()
    careless <- careless_table()
    c(
      `wrong labels on eight coins` = wrong(coins$data, coins$truth),
      `likewise, with one copied` = wrong(cbind(coins$data, coins$data[, 1]), coins$truth),
      `runs with the rare six apart (%)` = 100 * sets_apart(whole(rare$data, 1:4), rare$truth),
      `runs with the careless apart (%)` = 100 * sets_apart(whole(careless$data, 2), careless$truth)
    )
  })
  data.frame(figure = names(runs), mean = vapply(runs, with_error, ""))
})
