three_methods <- all_methods[c("sequential", "batched", "mixture")]
known_fit <- function(known, method = method_sequential(), ...) {
  withr::local_seed(1)
  cluster_experts(fixture_bandit(), method = method, budget = 1500, known = known, ...)
}

test_that("bad examples are refused, with their fault", {
  expect_refusal(known_fit(c(nobody = "a")), "argument", 'known.* unknown id "nobody"')
  expect_refusal(known_fit(c(`01` = "a", `01` = "b")), "argument", 'repeats the id "01"')
  expect_refusal(known_fit(c("a", "b")), "argument", "named by expert")
  expect_refusal(known_fit(c(`01` = NA, `02` = " ")), "argument", 'no group name for "01", "02"')
  expect_refusal(
    known_fit(c(`01` = "a", `02` = "b", `03` = "c")),
    "argument",
    "3 names, but `k` allows only 2"
  )
})

test_that("names reach the fit, its tables, its print and its figures", {
  known <- factor(c(`04` = "{large}", `01` = "small"))
  for (method in all_methods) {
    fit <- withr::with_seed(1, silent_fit(fixture_bandit(), method, known = known, budget = 5e4))
    expect_identical(fit$group_names, c("small", "{large}"))
  }
  for (method in three_methods) {
    fit <- expect_silent(known_fit(known, method))
    expect_identical(tidy(fit)$group_name, rep(c("small", "{large}"), 6))
    expect_match(printed(fit), '6 "small" and 6 "{large}"', fixed = TRUE)
    expect_setequal(as.character(plot(fit)$data$group), c("1: small", "2: {large}"))
  }
  newdata <- data.frame(expert = c("x", "y"), task = "b", value = c(10, 5))
  expect_identical(predict(fit, newdata)$group_name, c("{large}", "small"))
  expect_identical(known_fit(known[1])$group_names, c(NA, "{large}"))
  expect_identical(known_fit(NULL)$group_names, c(NA_character_, NA))
})

test_that("a name adds to an example's log odds, however large they are", {
  withr::local_seed(1)
  data <- outer(rep(0:1, 20), rep(4, 800)) + stats::rnorm(32000)
  rownames(data) <- paste0("e", 1:40)
  plain <- cluster_experts(data)$log_odds
  named <- cluster_experts(data, known = c(e1 = "a", e2 = "b"))$log_odds
  expect_gt(min(abs(plain)), 800)
  expect_equal(unname(named - plain)[1:3], log(19) * c(-1, 1, 0), tolerance = 0.01)
})

test_that("a false name draws a warning that names the expert, and changes no label", {
  outvoted <- c(`01` = "a", `03` = "a", `02` = "b", `04` = "b", `05` = "b")
  for (method in three_methods) {
    expect_warning(
      fit <- known_fit(outvoted, method),
      '"05" is said to be\\s+"b"',
      class = "banditclust_warning_known"
    )
    expect_identical(fit$groups, fixture_truth)
    expect_identical(fit$checks$misnamed, "05")
    expect_identical(fit$group_names, c("a", "b"))
    expect_identical(fit$guaranteed, method$name != "mixture")

    fit <- suppressWarnings(known_fit(c(`01` = "a", `03` = "b"), method))
    expect_identical(fit$groups, fixture_truth)
    expect_identical(fit$checks$misnamed, c("01", "03"))
    expect_identical(fit$group_names, c(NA_character_, NA))
  }
})

test_that("an example spares the search for a rare group, and a false one costs little", {
  withr::local_seed(1)
  queries <- function(inst, known, k = 2) {
    mean(replicate(20, silent_fit(bandit_gaussian(inst), known = known, k = k)$queries))
  }
  loner <- two_groups(numeric(100), rep(c(2, 0), c(5, 95)), rep(1:2, c(299, 1)))
  plain <- queries(loner, NULL)
  expect_lt(queries(loner, c(`5` = "usual", `300` = "odd")), plain / 2.5)
  expect_lt(queries(loner, c(`300` = "odd")), plain / 2.5)
  third <- many_groups(rbind(0, 2, rep(c(0, 2), c(5, 95))), rep(1:3, c(150, 149, 1)))
  expect_lt(queries(third, c(`1` = "a", `200` = "b", `300` = "c"), 3), queries(third, NULL, 3) / 2)
  even <- two_groups(numeric(50), rep(c(1, 0), c(10, 40)), rep(1:2, 50))
  expect_lt(queries(even, c(`1` = "a", `3` = "b")), 1.5 * queries(even, NULL))
})

test_that("false names cannot spoil the guarantee (a rate of 70% would show)", {
  withr::local_seed(1)
  inst <- many_groups(diag(3), rep(1:3, 10))
  known <- c(`1` = "a", `4` = "b", `7` = "c", `2` = "a")
  for (method in three_methods[1:2]) {
    fits <- replicate(100, simplify = FALSE, {
      silent_fit(bandit_gaussian(inst), method, 0.5, 2e4, k = 3, known = known)
    })
    expect_gt(mean(vapply(fits, `[[`, "", "status") == "complete"), 0.8)
    expect_rate_at_most(sum(!vapply(fits, no_wrong_label, NA, inst)), 100, 0.5)
  }
})

test_that("a mixture's example leans to its name where its answers leave a doubt", {
  withr::local_seed(1)
  table <- rbind(matrix(stats::rnorm(400, rep(c(-1, 1), 20)), 40), c(0, rep(NA, 9)))
  for (name in c("low", "high")) {
    known <- c(`1` = "low", `2` = "high", `41` = name)
    fit <- silent_fit(bandit_replay(table), method_once(), known = known)
    expect_identical(tidy(fit)$group_name[41], name)
    expect_gt(fit$confidence[41], 0.85)
  }
})

test_that("names last through saving, resuming, newcomers and experiments", {
  withr::local_seed(1)
  world <- fixture_world(3)
  known <- c(`01` = "x", `02` = "y", `03` = "z")
  for (method in three_methods) {
    start <- list(method = method, budget = if (method$name == "mixture") 900 else 1e5, k = 3)
    start$known <- known
    study <- do.call(start_study, c(list(world$experts, fixture_tasks, 4), start))
    study <- load_study(save_study(study, tempfile()))
    expect_identical(study_result(finish_study(study, world$answer))$group_names, unname(known))
    fit <- do.call(cluster_experts, c(list(fixture_world_bandit(world)), start))
    more <- add_experts(fit, fixture_world_bandit(fixture_world(3, 2)), start$budget)
    expect_identical(tidy(more)$group_name[13:14], c("x", "y"))
  }
  bandit <- function() list(bandit = fixture_simulation(), known = known[1:2])
  experiment <- run_experiment(data.frame(row = 1), bandit, replicates = 2)
  expect_identical(run_again(experiment)$group_names, c("x", "y"))
})

test_that("a fully named baseline keeps its rare breed, and predicts as its frequencies do", {
  breed <- rep(1:2, c(300, 10))
  later <- rep(1:2, 150)
  shares <- vapply(1:4, FUN.VALUE = numeric(3), function(seed) {
    withr::local_seed(seed)
    frequencies <- allele_frequencies(2, 200, 0.01)
    baseline <- dosages(frequencies, breed)
    known <- stats::setNames(c("common", "rare")[breed], seq_along(breed))
    fit <- suppressWarnings(cluster_experts(baseline, known = known))
    newcomers <- dosages(frequencies, later)
    seen <- (rowsum(baseline, breed) + 0.5) / (2 * tabulate(breed) + 1)
    plain <- max.col(newcomers %*% t(log(seen)) + (2 - newcomers) %*% t(log1p(-seen)))
    c(
      kept = mean(fit$group_names[fit$groups] == known),
      ours = mean(fit$group_names[predict(fit, newcomers)$guess] == unique(known)[later]),
      plain = mean(plain == later)
    )
  })
  expect_gte(min(shares["kept", ]), 308 / 310)
  expect_gte(mean(shares["ours", ]), mean(shares["plain", ]) - 0.02)
})

test_that("many names define the groups beside a stronger split, and a false one is still named", {
  withr::local_seed(1)
  kind <- rep(1:2, 60)
  sex <- rep(1:2, each = 60)
  data <- cbind(matrix(rnorm(120 * 12, 2 * kind), 120), matrix(rnorm(120 * 30, 4 * sex), 120))
  known <- stats::setNames(c("a", "b")[kind], 1:120)[c(1:30, 61:90)]
  known[1] <- "b"
  expect_warning(fit <- cluster_experts(data, known = known), class = "banditclust_warning_known")
  expect_identical(fit$checks$misnamed, 1L)
  expect_lte(misplaced_in(fit, kind), 1)
})
