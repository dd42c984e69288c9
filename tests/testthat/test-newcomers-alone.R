models <- withr::with_seed(1, plogis(matrix(rnorm(600, sd = 3), 2)))
served <- rep_len(1:2, 50)
model_answers <- function(expert, task) runif(length(expert)) < models[cbind(served[expert], task)]
endpoints <- function(ids, f = model_answers) bandit_function(f, paste(ids), 300, bounds = 0:1)
by_text <- function(expert, task) model_answers(as.integer(expert), task)

for (method in list(method_sequential(), method_batched(), method_nearest(), method_mixture())) {
  test_that(paste("the", method$name, "method takes a bandit of the newcomers alone"), {
    withr::local_seed(1)
    fit <- silent_fit(endpoints(1:40, by_text), method, budget = 6000)
    for (ids in list(41:49, 50)) {
      spy <- spy_on(by_text)
      more <- add_experts(fit, endpoints(ids, spy$f), 3000)
      expect_setequal(spy$pairs()[, "expert"], paste(ids))
      expect_identical(more$groups[seq_along(fit$groups)], fit$groups)
      expect_equal(more$queries - fit$queries, nrow(spy$pairs()))
      expect_identical(more$guaranteed, fit$guaranteed)
      fit <- more
    }
    expect_true(no_wrong_label(fit, list(groups = served)))
    expect_lte(sum(is.na(fit$groups)), 1)
    expect_refusal(add_experts(fit, endpoints(50:55, by_text), 99), "argument", "but has \"50\"")
  })
}

test_that("a run among newcomers alone is resumed with their bandit", {
  withr::local_seed(1)
  fit <- silent_fit(endpoints(1:40, by_text), method_batched(), budget = 6000)
  short <- add_experts(fit, endpoints(41:50, by_text), 20)
  expect_true(anyNA(short$groups))
  whole <- resume_clustering(short, endpoints(41:50, by_text), 3000)
  expect_true(same_partition(unname(whole$groups), served))
  expect_refusal(resume_clustering(short, endpoints(42:50, by_text), 99), "argument", "not the one")
})

for (method in list(method_once(), method_nearest())) {
  test_that(paste("a table's fit by the", method$name, "method takes new rows, or a function"), {
    withr::local_seed(1)
    table <- matrix(1 * (runif(50 * 300) < models[served, ]), 50, dimnames = list(1:50, NULL))
    fit <- silent_fit(bandit_replay(table[1:40, ]), method, budget = 5000)
    spy <- spy_on(function(expert, task) table[cbind(as.integer(expert), task)])
    live <- add_experts(fit, bandit_function(spy$f, paste(41:49), 300), 2000)
    expect_setequal(spy$pairs()[, "expert"], paste(41:49))
    expect_equal(anyDuplicated(spy$pairs()), 0)
    expect_equal(nrow(raw_answers(live)), live$queries - fit$queries)
    live <- add_experts(live, bandit_function(spy$f, "50", 300), 500)
    rows <- add_experts(add_experts(fit, table[41:49, ]), table[50, , drop = FALSE])
    for (more in list(live, rows)) {
      expect_true(same_partition(unname(more$groups), served))
      expect_identical(glance(more)$claim, glance(fit)$claim)
    }
  })
}

test_that("simulated newcomers need no old experts, but a fit needs two", {
  withr::local_seed(1)
  means <- `rownames<-`(cbind(2 * served, 0), 1:50)
  more <- add_experts(
    cluster_experts(bandit_gaussian(means[1:40, ])),
    bandit_gaussian(means[41:50, ])
  )
  expect_true(more$guaranteed && same_partition(unname(more$groups), served))
  expect_equal(more$lost_cells, 0)
  expect_refusal(cluster_experts(endpoints(1), budget = 99), "argument", "at least two")
})
