of_expert <- function(fit, id) as.list(tidy(fit)[fit$experts == id, ])

test_that("each way of not being as claimed is named, in a sentence", {
  withr::local_seed(1)
  replies <- model_replies()
  fit <- verified(endpoints(replies, c(ep1 = "small", ep3 = "foreign")))
  expect_identical(tidy(fit)$as_claimed, !endpoint_ids %in% c("ep1", "ep3"))
  expect_identical(fit$status, "complete")
  expect_match(printed(fit), "As claimed: 2 of 4")
  expect_match(printed(fit), '"ep1" is said to be "large", but it answers like "small"')
  expect_match(
    printed(fit),
    '"ep3" is said to be "large", but about [2-6].% of its answers are not'
  )
  expect_equal(of_expert(fit, "ep1")$excess, 0.5, tolerance = 0.3)
  expect_gte(of_expert(fit, "ep3")$excess_low, 0.1)
  expect_lte(of_expert(fit, "ep2")$excess_high, 0.1)

  differences <- subset(tidy(fit, "differences"), expert == "ep3" & !startsWith(answer, "slip"))
  expect_gt(nrow(differences), 5)
  expect_identical(differences$answer, replies["foreign", differences$task])
  expect_gt(mean(differences$expected == replies["large", differences$task]), 0.8)
  unclaimed <- suppressMessages(verify_experts(
    endpoints(replies, c(ep1 = "sorry", ep3 = "foreign")),
    endpoint_models[1:4]
  ))
  expect_match(printed(unclaimed), '"ep1" and "ep3" match none of the references')
  expect_null(tidy(unclaimed)$as_claimed)
})

test_that("a fifth of junk or of the other model is not as claimed, and honest endpoints are", {
  withr::local_seed(1)
  runs <- replicate(15, {
    fit <- verified(endpoints(model_replies(), c(ep1 = "sorry", ep3 = "small"), share = 0.2))
    tidy(fit)$as_claimed[5:8]
  })
  expect_rate_at_most(sum(!runs[c(1, 3), ] %in% FALSE), 30, 0.05)
  expect_rate_at_most(sum(!runs[c(2, 4), ] %in% TRUE), 30, 0.02)
})

test_that("a diversion is proved only of an expert who lies so far along the way", {
  withr::local_seed(1)
  # The models differ on half of the tasks, so both excesses are within the tolerance.
  rows <- t(sapply(c(0, 0, 500, 500, rep(c(99, 160), 4)), function(ones) 1 * (1:1000 <= ones)))
  method <- method_nearest(tolerance = 0.2)
  known <- stats::setNames(c("a", "a", "b", "b"), 1:4)
  mixed <- replicate(
    30,
    tidy(nearest_fit(rows, method = method, known = known))$verdict[5:12] == "mixed"
  )
  expect_rate_at_most(sum(mixed[c(TRUE, FALSE), ]), 120, 0.05 / 12)
  expect_gt(mean(mixed[c(FALSE, TRUE), ]), 0.9)
  fit <- nearest_fit(rows, method = method, known = known)
  expect_identical(fit$status, "complete")
  expect_match(printed(fit), "answer like a mix of groups")
})

test_that("the limits cover the complete table's excess in all but delta of runs, and no more", {
  withr::local_seed(1)
  table <- noisy_copies(coin_rows(1, 400), rep(1, 12), 0.85)
  table[7:12, 1:80] <- 1 - table[7:12, 1:80]
  method <- method_nearest(tolerance = 0.15)
  missed <- replicate(100, {
    fit <- nearest_fit(table, method = method, delta = 0.6, k = 1, known = c(`1` = "a", `2` = "a"))
    length(false_verdicts(fit, table)) > 0
  })
  expect_rate_at_most(sum(missed), 100, 0.6)
  expect_gt(sum(missed), 0)
})

test_that("the excess is the share of junk, however noisy the model is", {
  withr::local_seed(1)
  replies <- model_replies(4000)
  for (slips in c(0, 0.2)) {
    bandit <- endpoints(replies, c(ep1 = "sorry"), share = 0.4, slips = slips)
    found <- of_expert(verified(bandit, tolerance = 0.33, budget = 3e4), "ep1")
    expect_equal(found$excess, 0.4, tolerance = 0.2)
  }
})

test_that("one noisy reference is asked twice, and so matches its own model", {
  withr::local_seed(1)
  bandit <- endpoints(model_replies(), slips = 0.05, ids = c("ref1", "ep1"))
  expect_message(
    fit <- verify_experts(bandit, "ref1", tolerance = 0.05),
    "at most 2,[0-9]00 queries"
  )
  expect_lte(fit$queries, fit$budget)
  expect_setequal(table(subset(raw_answers(fit), expert == "ref1")$task), 2)
  found <- replicate(
    20,
    tidy(quietly(verify_experts(bandit, "ref1", tolerance = 0.05)))$as_claimed[2]
  )
  expect_rate_at_most(sum(!found %in% TRUE), 20, 0.05)
})

test_that("faulty references stop the run early, are named, and certify nobody", {
  withr::local_seed(1)
  replies <- model_replies()
  faults <- list(
    constant_reference = endpoints(replies, c(ref1 = "sorry", ep1 = "sorry")),
    unequal_references = endpoints(replies, c(ref1 = "small", ep1 = "small")),
    unequal_references = endpoints(replies, c(ref1 = "foreign", ep1 = "foreign"), slips = 0),
    # Only the references' own repeats can show this one.
    unequal_references = endpoints(replies, c(ref1 = "foreign", ep1 = "sorry", ep3 = "sorry")),
    erratic_references = endpoints(replies, c(ep1 = "sorry"), slips = 0.6),
    erratic_references = endpoints(replies, c(ep1 = "sorry"), slips = 1)
  )
  for (place in seq_along(faults)) {
    expect_warning(
      fit <- verified(faults[[place]]),
      "Nobody can be judged",
      class = "banditclust_warning_model"
    )
    expect_true("ref1" %in% fit$checks[[names(faults)[place]]], label = paste("fault", place))
    expect_identical(fit$status, "faulty_references")
    expect_true(all(is.na(tidy(fit)$as_claimed)) && !fit$guaranteed)
    expect_lt(fit$queries, 1200)
  }
})

test_that("a lone constant reference is named, and a model with a favourite reply is not", {
  withr::local_seed(1)
  is_refused <- function(others) {
    replies <- replace(rep("No", 500), seq_len(500 * others), "Yes")
    bandit <- bandit_function(\(expert, task) replies[task], 6, 500, categorical = TRUE)
    fit <- suppressWarnings(suppressMessages(verify_experts(bandit, c(`1` = "model"))))
    fit$status == "faulty_references"
  }
  expect_true(all(replicate(10, is_refused(0))))
  expect_rate_at_most(sum(replicate(60, is_refused(0.12))), 60, 0.05)
})

test_that("sound references who often differ pass their check, also behind a cache", {
  withr::local_seed(1)
  status <- replicate(10, {
    fresh <- endpoints(model_replies(400), slips = 0.12)
    frozen <- matrix(query_bandit(fresh, rep(endpoint_ids, 400), rep(1:400, each = 8)), 8)
    cached <- function(expert, task) frozen[cbind(match(expert, endpoint_ids), task)]
    cached <- bandit_function(cached, endpoint_ids, 400, categorical = TRUE)
    c(verified(fresh, tolerance = 0.15)$status, verified(cached, tolerance = 0.15)$status)
  })
  expect_false(any(status == "faulty_references"))
})

test_that("nobody is accused for being nearer to a model that is just like its own", {
  withr::local_seed(1)
  replies <- model_replies(300)
  replies["small", ] <- replace(replies["large", ], 1:6, "other")
  fit <- verified(endpoints(replies, c(ep1 = "small"), slips = 0))
  expect_identical(
    of_expert(fit, "ep1")[c("group_name", "as_claimed")],
    list(group_name = "small", as_claimed = NA)
  )
  expect_match(printed(fit), '"ep1" is nearer to another model')
  recorded <- `rownames<-`(replies[c(1, 3), ], c("a", "b"))
  expect_match(printed(verify_experts(recorded, "a")), "never differed from itself")
})

test_that("replies that differ only in their spelling are shown, with the remedy", {
  withr::local_seed(1)
  replies <- model_replies()
  replies["foreign", ] <- paste0("**", replies["large", ], "**")
  fit <- verified(endpoints(replies, c(ep1 = "foreign")))
  expect_identical(of_expert(fit, "ep1")$verdict, "unlike all")
  expect_match(
    printed(fit),
    '"ep1" answered "[*]{2}[A-J][*]{2}" instead of "[A-J]".*case or punctuation.*grade'
  )
})

test_that("the plot tells the unlike from the undecided", {
  withr::local_seed(1)
  bandit <- endpoints(model_replies(), c(ep1 = "sorry"))
  fit <- verified(bandit, budget = 450)
  expect_true(all(c("unlike all", "undecided") %in% tidy(fit)$verdict))
  shapes <- ggplot2::layer_data(plot(fit), 4)$shape
  expect_true(all(unlabelled_marks$shape[1:2] %in% shapes))
  expect_true(all(!is.na(tidy(resume_clustering(fit, bandit, 3000))$as_claimed)))
})

test_that("a table of replies is verified as it is, and bad arguments are refused", {
  withr::local_seed(1)
  table <- `rownames<-`(model_replies(300)[c(1, 1, 1, 3), ], c("a", "b", "c", "d"))
  expect_identical(tidy(verify_experts(table, c("a", "b")))$as_claimed, c(TRUE, TRUE, TRUE, FALSE))
  expect_refusal(verify_experts(table), "argument", "references")
  expect_refusal(verify_experts(table, "z"), "argument", "references")
  expect_refusal(verify_experts(table, list("a")), "argument", "references")
  expect_refusal(verify_experts(table, c(a = "x"), c(c = "y")), "argument", "no reference")
  expect_refusal(verify_experts(table, c(a = "x", d = "y"), c(a = "y")), "argument", "contradicts")
  expect_refusal(verify_experts(table, "a", "c"), "argument", "claimed")
  expect_refusal(verify_experts(table, "a", tolerance = NULL), "argument", "tolerance")
  expect_refusal(verify_experts(table, "a", k = 2), "argument", "rounds")
  expect_refusal(tidy(cluster_experts(iris[1:4]), "differences"), "argument", "tolerance")
})

test_that("a stored run keeps the tolerance that it began with, and can be audited", {
  withr::local_seed(1)
  study <- finish_study(load_as_seen(fixture_path("format-10"), "nearest-match"), fixture_reply)
  fit <- study_result(study)
  expect_match(printed(fit), "within a mean excess distance of 0.3")
  expect_true(all(is.na(tidy(fit)$excess_high) & !is.na(tidy(fit)$excess)))
  expect_equal(anyDuplicated(raw_answers(fit)[c("expert", "task")]), 0)
  bandit <- bandit_function(fixture_reply, fit$experts, fit$tasks, categorical = TRUE)
  expect_true(audit_groups(fit, bandit, 600)$passed)
})

test_that("luck does not get true copies of a noisy model accused", {
  withr::local_seed(1)
  ids <- endpoint_ids[endpoint_models == "large"]
  runs <- replicate(40, {
    gateway <- endpoints(model_replies(60), c(ep3 = "sorry"), slips = 0.15, ids = ids)
    fit <- suppressMessages(verify_experts(gateway, c("ref1", "ref3"), tolerance = 0.02))
    honest <- of_expert(fit, "ep1")
    is_past <- honest$excess_low >= 0.02
    c(
      past = is_past,
      accused = isFALSE(honest$as_claimed),
      explained = grepl("no further than luck", printed(fit)) ==
        (is_past && is.na(honest$as_claimed)),
      caught = isFALSE(of_expert(fit, "ep3")$as_claimed)
    )
  })
  expect_gt(sum(runs["past", ]), 8)
  expect_rate_at_most(sum(runs["accused", ]), 40, 0.02)
  expect_true(all(runs[c("explained", "caught"), ]))
})

test_that("a pass against one model says which other models would pass too", {
  withr::local_seed(1)
  ids <- endpoint_ids[endpoint_models == "large"]
  gateway <- endpoints(model_replies(), slips = 0, ids = ids)
  fit <- suppressMessages(verify_experts(gateway, c("ref1", "ref3")))
  expect_match(printed(fit), "would pass too, if it agreed with the references on over 90%")
  expect_no_match(printed(verified(endpoints(model_replies()))), "would pass too")
})
