test_that("a real crowd is labelled far better than by vote, and its poor workers are named", {
  crowd <- expect_silent(cluster_crowd(bluebird$answers))
  expect_gt(mean(fitted(crowd) == bluebird$gold), 0.88)
  marked <- transform(bluebird$answers, truth = bluebird$gold[task])
  kappas <- vapply(
    split(marked, marked$expert),
    function(own) {
      kappa_of(table(factor(own$truth, c("A", "B")), factor(own$value, c("A", "B"))))
    },
    0
  )
  expect_gt(mean(names(which(kappas < 0.2)) %in% poor_workers(crowd)), 0.7)
  expect_length(intersect(names(which(kappas > 0.4)), poor_workers(crowd)), 0)
  expect_match(printed(crowd), "Poor, the worst first: \"w[0-9]+\".*No guarantee")
})

test_that("each kind of worker gets its group's name and its verdict", {
  withr::local_seed(1)
  kinds <- rep(c("careful", "guessing", 'always "no"', "reversed"), c(30, 8, 8, 4))
  world <- crowd_world(unname(c(0.88, 0.5, NA, 0.1)[match(kinds, unique(kinds))]), 600, 8)
  crowd <- cluster_crowd(world$answers)
  workers <- tidy(crowd)
  expect_identical(workers$group_name, kinds)
  expect_identical(workers$verdict == "sound", kinds == "careful")
  expect_gte(length(poor_workers(crowd)), 18)
  expect_equal(
    c(tapply(workers$skill, factor(kinds, unique(kinds)), mean)),
    c(0.76, 0, 0, -0.8),
    tolerance = 0.1,
    ignore_attr = TRUE
  )
  expect_gt(mean(fitted(crowd) == world$truth), 0.97)
  groups <- tidy(crowd, "groups")
  expect_equal(c(rowsum(groups$share, paste(groups$group, groups$truth))), rep(1, 8))
  expect_equal(nrow(ggplot2::layer_data(plot(crowd), 3)), 50)
  expect_equal(nrow(ggplot2::layer_data(plot(crowd, "groups"))), 16)
})

test_that("skills need no groups", {
  withr::local_seed(1)
  world <- crowd_world(c(0.5, runif(29, 0.8, 0.95)), 800)
  expect_identical(poor_workers(cluster_crowd(world$answers, k = 1)), 1L)
})

test_that("a sound crowd seldom has anyone named, and its limits and confidences are honest", {
  withr::local_seed(1)
  runs <- replicate(40, {
    accuracy <- runif(60, 0.7, 0.95)
    world <- crowd_world(accuracy, 300, 4)
    crowd <- cluster_crowd(world$answers)
    workers <- tidy(crowd)
    c(
      named = glance(crowd)$poor > 0,
      covered = mean(workers$skill_low < 2 * accuracy - 1 & 2 * accuracy - 1 < workers$skill_high),
      wrong = sum(fitted(crowd) != world$truth),
      expected = glance(crowd)$expected_wrong
    )
  })
  expect_rate_at_most(sum(runs["named", ]), 40, 0.05)
  expect_gt(mean(runs["covered", ]), 0.7)
  expect_equal(sum(runs["wrong", ]) / sum(runs["expected", ]), 1, tolerance = 0.33)
})

test_that("many options, numbers and wide tables give the same crowd, in any order of rows", {
  withr::local_seed(1)
  world <- crowd_world(runif(12, 0.5, 0.9), 80, 5, options = c(1, 2, 3, 5, 10))
  crowd <- cluster_crowd(world$answers)
  expect_type(fitted(crowd), "double")
  expect_gt(mean(fitted(crowd) == world$truth), 0.85)
  shuffled <- cluster_crowd(world$answers[sample.int(400), ], tasks = 1:80)
  expect_equal(tidy(shuffled), tidy(crowd))
  wide <- cluster_crowd(with(world$answers, tapply(value, list(expert, task), sum)))
  expect_equal(tidy(wide, "tasks")$confidence, tidy(crowd, "tasks")$confidence, tolerance = 1e-3)
})

test_that("a worker's repeats count as one answer", {
  withr::local_seed(1)
  answers <- crowd_world(runif(10, 0.7, 0.9), 60, 3)$answers
  repeated <- quietly(cluster_crowd(rbind(answers, answers[rep(which(answers$expert == 1), 9), ])))
  expect_equal(tidy(repeated, "tasks")$confidence, tidy(cluster_crowd(answers), "tasks")$confidence)
})

test_that("gold labels hold, and show a crowd that is mostly wrong", {
  withr::local_seed(1)
  world <- crowd_world(rep(c(0.9, 0.1), c(4, 6)), 200, 6)
  expect_lt(mean(fitted(cluster_crowd(world$answers)) == world$truth), 0.1)
  gold <- stats::setNames(world$truth, 1:200)[1:40]
  crowd <- cluster_crowd(world$answers, gold = gold)
  expect_equal(tidy(crowd, "tasks")$confidence[1:40], rep(1, 40))
  expect_gt(mean(fitted(crowd) == world$truth), 0.9)
  expect_identical(poor_workers(crowd), 5:10)
})

test_that("spellings that differ only in case are one option, unless workers use both", {
  withr::local_seed(1)
  answers <- crowd_world(rep(0.9, 20), 100)$answers
  typed <- transform(answers, value = ifelse(expert <= 3 & value == "yes", "Yes", value))
  expect_message(crowd <- cluster_crowd(typed), 'Taking "Yes" for "yes"')
  expect_identical(tidy(crowd), tidy(cluster_crowd(answers)))
  both <- crowd_world(rep(0.9, 8), 100, options = c("Aa", "aa", "AA"))$answers
  expect_identical(glance(expect_silent(cluster_crowd(both)))$options, 3L)
})

test_that("a table that can show no skill says why", {
  one <- data.frame(expert = "a", task = 1:4, value = c("x", "y"))
  expect_message(crowd <- cluster_crowd(one, tasks = 1:5), "only one worker")
  expect_identical(unname(fitted(crowd)), c("x", "y", "x", "y", NA))
  expect_identical(
    tidy(crowd)[c("skill", "verdict")],
    data.frame(skill = NA_real_, verdict = "undecided")
  )
  expect_match(printed(crowd), "1 more has no answer")
  expect_message(cluster_crowd(transform(one, expert = 1:4)), "No item has answers from two")
  expect_refusal(cluster_crowd(transform(one, value = "x")), "data", "only one option")
  expect_refusal(cluster_crowd(one[0, ]), "data")
})

test_that("bad arguments and damaged crowds are refused", {
  answers <- bluebird$answers
  expect_refusal(cluster_crowd(1:3), "argument", "answers")
  expect_refusal(cluster_crowd(answers, k = c(1, 3)), "argument", "range")
  expect_refusal(cluster_crowd(answers, least_skill = 2), "argument", "least_skill")
  expect_refusal(cluster_crowd(answers, gold = "A"), "argument", "named by task")
  expect_refusal(cluster_crowd(answers, gold = c(nothing = "A")), "argument", "no task")
  expect_refusal(
    cluster_crowd(answers, gold = c(image001 = "Z")),
    "argument",
    "nobody has answered"
  )
  expect_refusal(
    cluster_crowd(transform(answers, value = paste(task, expert))),
    "limit",
    "free text"
  )
  crowd <- cluster_crowd(answers)
  crowd$table$task[1] <- 2L
  expect_refusal(tidy(crowd), "state", "damaged")
})

test_that("augment() adds what it knows of each row's worker and item", {
  crowd <- cluster_crowd(bluebird$answers)
  all <- augment(crowd)
  expect_identical(all[1:3], bluebird$answers)
  expect_identical(all$.value, unname(fitted(crowd)[all$task]))
  expect_identical(all$.verdict == "poor", all$expert %in% poor_workers(crowd))
  expect_message(items <- augment(crowd, data.frame(task = c("image002", "other"))), "1 row")
  expect_named(items, c("task", ".value", ".confidence"))
  expect_refusal(augment(crowd, data.frame(x = 1)), "argument", "data")
})

for (folder in fixture_folders()[-(1:10)]) {
  test_that(paste("a crowd of", basename(folder), "opens whole, and serves workers"), {
    crowd <- readRDS(file.path(folder, "crowd.rds"))
    seen <- readRDS(file.path(folder, "crowd-seen.rds"))
    expect_equal(lapply(c("experts", "tasks", "groups"), tidy, x = crowd), seen)
    expect_equal(nrow(next_tasks(crowd, bluebird$answers, "new", 2, confidence = 0.999)), 2)
  })
}

test_that("a lone poor worker is named for its own habit, and not for the careful", {
  withr::local_seed(1)
  world <- crowd_world(c(rep(0.9, 8), NA), 150, 5)
  crowd <- cluster_crowd(world$answers, k = 1)
  expect_identical(tidy(crowd)$group_name, rep(c("careful", 'always "no"'), c(8, 1)))
})

test_that("a sound worker among guessers is not named for them", {
  withr::local_seed(1)
  world <- crowd_world(c(rep(0.9, 3), rep(0.5, 20)), 150, 12)
  gold <- stats::setNames(world$truth, seq_along(world$truth))
  workers <- tidy(cluster_crowd(world$answers, k = 1, gold = gold))
  expect_identical(workers$group_name, rep(c("careful", "guessing"), c(3, 20)))
})

test_that("gold may be a partly filled sheet", {
  sheet <- data.frame(task = names(bluebird$gold), value = replace(bluebird$gold, -(1:9), ""))
  expect_identical(
    cluster_crowd(bluebird$answers, gold = sheet),
    cluster_crowd(bluebird$answers, gold = bluebird$gold[1:9])
  )
})

test_that("the advice on a missing answer's code can be followed", {
  answers <- transform(bluebird$answers, value = replace(value, 1, "N/A"))
  expect_message(
    expect_warning(cluster_crowd(answers), 'na = "N/A"'),
    "bandit_replay(data, categorical = TRUE, ...)",
    fixed = TRUE
  )
  crowd <- cluster_crowd(bandit_replay(answers, categorical = TRUE, na = "N/A"))
  expect_identical(glance(crowd)$options, 2L)
})
