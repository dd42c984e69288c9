#' The guarantee in a few rounds, for experts who vary
#'
#' Explores with the [mixture][method_mixture()], fixes a *core* for each group, and certifies
#' labels on fresh answers, all within `rounds` and the budget. It assumes nothing about the
#' experts' means.
#'
#' @section The claim:
#' With probability at least `1 - delta`, each group's core holds its representative, and no
#' labelled expert lies in another group's core. So there are at least `fit$k` different rows of
#' means. If there are no more, every label is exactly right. `vignette("proof")` proves it.
#'
#' A core is made of *scores*: weighted sums of an expert's true means on a few tasks, which are 0
#' at one group's centre and 1 at another's. The first group's core has the score at most 1/4, and
#' the second's at least 3/4. `fit$cores` lists these faces. An expert between the cores may get
#' either label. Once it is plainly between them it gets none, and is listed in `fit$between`. Every
#' expert with answers has a `guess`. A label says only which cores an expert is *not* in, so one
#' who is unlike every group, such as a broken endpoint, can get one too. Look at its `fit$scores`.
#'
#' The answers must be fresh, and either within the bandit's `bounds` or with noise within its
#' `sigma`. No label is given before each core is shown to hold an expert. With too large a `k`, or
#' a group too rare for its panel of about 25 experts a group, the run therefore gives none.
#'
#' @section Budget and rounds:
#' It needs a `budget`, and plans with it: a third to two thirds may go to exploring. Take one from
#' [budget_forecast()]. It stops early once everyone is certified. If the budget or the rounds end
#' first (`"budget_spent"`, `"rounds_spent"`), the labels given still hold. A run that has ended
#' gets `rounds` more with any `extra_budget`, by [resume_clustering()] or [study_extend()], and so
#' do [newcomers][add_experts()].
#'
#' @param rounds A whole number from 3: the most rounds. Fewer than 6 cost much more.
#' @param per_expert `NULL` for no cap, or a whole number: the most queries of one expert. One
#'   expert of each group needs about ten times as many as the others, so a low cap leaves all
#'   without a label.
#' @inherit method_sequential return
#' @family methods
#' @examples
#' set.seed(1)
#' accuracy <- c(runif(80, 0.8, 0.95), runif(20, 0.45, 0.6))
#' workers <- bandit_bernoulli(matrix(accuracy, 100, 20))
#' fit <- cluster_experts(workers, method = method_batched(rounds = 8), budget = 25000)
#' fit
#' table(fit$groups, good = accuracy > 0.7, useNA = "ifany")
#' plot(fit)
#' @export
method_batched <- function(rounds = 8, per_expert = NULL) {
  new_method(
    "batched",
    rounds = check_count(rounds, "rounds", 3, 1000),
    per_expert = if (!is.null(per_expert)) check_count(per_expert, "per_expert")
  )
}

batched_method_traits <- function(method) {
  # Fitted to simulations; docs/batched.md has them.
  extra <- 2.5 + 640 / method$rounds^2.7
  new_method_traits(
    "batched method",
    "batched",
    claim = "cores",
    statement = batched_statement,
    groups = "range",
    few_rounds = TRUE,
    heeds = c("prices", "known", "mistakes"),
    noise = function(bandit) if (isTRUE(bandit$only_bounded)) "bounded" else "known",
    needs_sigma = TRUE,
    needs_budget = TRUE,
    check = check_batched,
    settings = function(bandit, plan) {
      list(rounds = method$rounds, per_expert = method$per_expert %||% Inf)
    },
    scaled = function(bandit) TRUE,
    likely_tasks = likely_tasks,
    extended = function(fit) method,
    keeps_state = TRUE,
    evidence = batched_evidence,
    checks = function(fit, report) noise_check(report, fit$noise),
    forecast = function(shape, delta) forecast_sequential(shape, delta) * extra,
    forecast_many = function(groups, delta) forecast_sequential_many(groups, delta) * extra,
    steps = c(
      search = "Step 1 of 3, exploring",
      task = "Step 2 of 3, measuring the groups",
      classify = "Step 3 of 3, certifying"
    ),
    remaining = remaining_rounds
  )
}

max_batched_groups <- 20
max_batched_size <- 2e6

check_batched <- function(bandit, plan) {
  if (has_single_values(bandit)) {
    fail(
      "argument",
      c(
        "The batched method needs fresh answers, but this table has one value a cell.",
        i = "{.fn method_nearest} and {.fn method_once} are made for such tables."
      )
    )
  }
  size <- plan$k[2] * max(length(bandit$experts), plan$k[2] * length(bandit$tasks) / 10)
  if (plan$k[2] > max_batched_groups || size > max_batched_size) {
    fail(
      "limit",
      c(
        "The batched method takes at most {max_batched_groups} groups. The experts times {.arg k}
         may be at most {count_text(max_batched_size)}, and the tasks times its square ten times
         that.",
        i = "{.fn method_sequential} takes more."
      )
    )
  }
}

batched_evidence <- function(report, setup, numbering) {
  tables <- report$tables
  # Until there are labels, the groups are those of the guesses.
  numbering <- c(numbering, seq_len(max_batched_groups)[-seq_along(numbering)])
  list(
    guess = numbering[tables$experts$guess],
    cores = cores_frame(tables$faces, setup, numbering),
    scores = scores_frame(tables$scores, setup, numbering),
    between = setup$bandit$experts[tables$between$expert]
  )
}

cores_frame <- function(faces, setup, numbering) {
  faces <- take(faces, order(numbering[faces$label], faces$score))
  scale <- setup$scale[faces$task]
  terms <- faces$weight * (faces$edge + setup$origin / scale)
  new_frame(
    group = numbering[faces$label],
    face = faces$score,
    task = setup$bandit$tasks[faces$task],
    weight = faces$weight / scale,
    threshold = stats::ave(terms, faces$label, faces$score, FUN = sum)
  )
}

batched_statement <- function(fit) {
  if (all(is.na(fit$groups))) {
    return("No label is given until each group is shown to have a typical member.")
  }
  c(
    sprintf(
      paste(
        "Guarantee: these %d groups really differ, and %s of",
        "another group (one in its core). The chance that this is false is at most %s."
      ),
      fit$k,
      if (fit$mistakes == 0) {
        "no certified expert is a typical member"
      } else {
        paste("no", too_many_text(fit), "are certified while being typical members")
      },
      format(fit$delta)
    ),
    paste0("It assumes only ", noise_text(fit), ".")
  )
}
