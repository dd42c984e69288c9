#' The guarantee in a few rounds, for experts who vary
#'
#' Use this method if you have time for only about ten rounds of queries, or if the experts of a
#' group are not quite alike. It finds the groups with the [mixture][method_mixture()], and then
#' fixes a *core* for each, which is the region in which the group's typical members lie. On new
#' answers, it proves of each expert that it lies in no other group's core. It assumes nothing about
#' the experts' means.
#'
#' @section The claim:
#' With probability at least `1 - delta`, no labelled expert lies in another group's core, and each
#' core holds at least one expert, its *representative*. That does not prove that the groups are
#' natural ones, which is checked instead. `vignette("proof")` has the proof. A representative needs
#' about nine times the others' queries. If `per_expert` forbids that, the second part is only
#' checked, on the labelled experts' average, and `fit$cores_assumed` is `TRUE`.
#'
#' A core is defined by *scores*. A score is a weighted sum of an expert's true means on a few
#' tasks, which is 0 at one group's centre and 1 at another's. In the first group's core the score
#' is at most 1/4, and in the second's it is at least 3/4. `fit$cores` lists these boundaries, which
#' are called *faces*. Where the tasks allow, a score is spread over eight or more, so that an
#' expert who departs from its group on one or two is still in the core.
#'
#' An expert between the cores may get either label. Once it is plainly between them it gets none,
#' and is listed in `fit$between`. Every expert with answers has a `guess`.
#'
#' Asking again must give a fresh answer, which is either within the bandit's `bounds` or has noise
#' within its `sigma`. With too large a `k`, the run gives no label.
#'
#' @section Checks:
#' An expert whose answers are plainly unlike every group's, such as a broken endpoint, gets no
#' label, and is listed in `fit$checks$misfits`. The guarantee is withheld, with a warning, if there
#' is plainly a group more (`checks$further_group`), if two groups are slices of one population
#' (`checks$continuum`), or if a cell that is asked again nearly always gives the same answer
#' (`checks$fixed`). These checks are no proof, and can miss a small or faint difference.
#'
#' @section Budget and rounds:
#' It needs a `budget`, and plans with it: a third to two thirds may go to exploring. Take one from
#' [budget_forecast()]. It stops early once everyone is certified. If the budget or the rounds end
#' first (`"budget_spent"`, `"rounds_spent"`), the labels given still hold.
#' [More budget][resume_clustering()] takes up the undecided, with the `rounds` afresh.
#'
#' @param rounds A whole number from 3: the most batches of queries. Give as many as you have time
#'   for. From 8 to 12 is usual, and fewer than 6 cost much more.
#' @param per_expert `NULL` for no cap, or a whole number: the most queries of one expert. Give one
#'   only if experts cannot be asked more, since it leaves the least clear without a label.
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
  cap <- method$per_expert %||% Inf
  # A usual trial must fit in the cap, on the best task's squared gap.
  within_cap <- function(sequential, experts, square, delta) {
    trial <- 2 * log(experts / delta) / 0.75^2 / square
    if (isTRUE(trial <= cap)) min(sequential * extra, experts * cap) else Inf
  }
  new_method_traits(
    "batched method",
    "batched",
    claim = new_claim("cores", batched_statement, needs_varying = TRUE),
    rounds = method$rounds,
    per_expert = method$per_expert,
    groups = "range",
    few_rounds = TRUE,
    heeds = c("prices", "known", "mistakes"),
    noise = function(bandit) if (isTRUE(bandit$only_bounded)) "bounded" else "known",
    needs_sigma = TRUE,
    needs_budget = TRUE,
    check = check_batched,
    check_start = function(bandit, plan) check_batched_cap(bandit, plan, cap),
    scaled = function(bandit) TRUE,
    likely_tasks = likely_tasks,
    extended = function(fit) method,
    keeps_state = TRUE,
    evidence = batched_evidence,
    checks = function(fit, report) {
      found <- findings_as_checks(report$findings, fit)[c("misfits", "further_group")]
      c(noise_check(report, fit$noise), found, continuum = "continuum" %in% report$findings$kind)
    },
    forecast = function(shape, delta) {
      within_cap(forecast_sequential(shape, delta), shape$n, shape$squares[1], delta)
    },
    forecast_many = function(groups, delta) {
      closest <- min(stats::dist(groups$centres, "maximum"))^2
      within_cap(forecast_sequential_many(groups, delta), sum(groups$sizes), closest, delta)
    },
    steps = c(
      search = "Step 1 of 3, exploring",
      task = "Step 2 of 3, measuring the groups",
      classify = "Step 3 of 3, certifying"
    ),
    # Its rounds are lean, so about half of the experts need another.
    rest = function(fit, next_round) if (nrow(fit$cores) > 0) 1.5 * next_round() + 0.22 * fit$cost,
    remaining = remaining_rounds
  )
}

max_batched_groups <- 20
max_batched_size <- 2e6

check_batched <- function(bandit, plan) {
  if (has_single_values(bandit)) {
    fail(
      "argument",
      "The batched method needs fresh answers, but this table has one value a cell.",
      i = "{.fn method_nearest} and {.fn method_once} are made for such tables."
    )
  }
  size <- plan$k[2] * max(length(bandit$experts), plan$k[2] * length(bandit$tasks) / 10)
  if (plan$k[2] > max_batched_groups || size > max_batched_size) {
    fail(
      "limit",
      "The batched method takes at most {max_batched_groups} groups. The experts times {.arg k}
       may be at most {count_text(max_batched_size)}, and the tasks times its square ten times
       that.",
      i = "{.fn method_sequential} takes more."
    )
  }
}

# Between bounds, one answer can at most quadruple the odds against a core.
check_batched_cap <- function(bandit, plan, cap) {
  experts <- length(bandit$experts) / (allowed_mistakes(plan$mistakes, length(bandit$experts)) + 1)
  least <- 1 + if (plan$noise == "bounded") ceiling(log(experts / plan$delta, 4)) else 1
  if (cap < least) {
    fail(
      "argument",
      "No label can be proved with {.code per_expert = {cap}}.",
      i = "The plainest groups need {least}. {.fn budget_forecast} judges a cap for yours."
    )
  }
}

batched_evidence <- function(report, setup, numbering) {
  tables <- report$tables
  # Until there are labels, the groups are those of the guesses.
  numbering <- c(numbering, seq_len(max_batched_groups)[-seq_along(numbering)])
  list(
    guess = numbering[tables$experts$guess],
    # Each core is a group, even if all who earned its label are misfits.
    group_names = rep(NA_character_, max(1L, tables$faces$label)),
    cores = cores_frame(tables$faces, setup, numbering),
    cores_assumed = tables$cores$assumed == 1,
    scores = scores_frame(tables$scores, setup, numbering),
    between = setup$bandit$experts[tables$between$expert],
    profiles = profile_fields(report, setup, numbering)$profiles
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
  tasks <- range(tabulate(row_key(fit$cores$group, fit$cores$face)))
  paste(
    sprintf(
      paste(
        "Guarantee: %s of another group%s. The chance that this is false is at",
        "most %s."
      ),
      if (fit$mistakes == 0) {
        "no expert with a label is a typical member"
      } else {
        paste("no", too_many_text(fit), "have a label while being typical members")
      },
      if (isTRUE(fit$cores_assumed)) "" else ", and each group has a typical member",
      format(fit$delta)
    ),
    sprintf(
      "What is typical goes by %s%s for each two groups, which `cores` in the fit lists.",
      if (tasks[1] < tasks[2]) paste(tasks[1], "to ") else "",
      counted(tasks[2], "task")
    ),
    paste0("It assumes only ", noise_text(fit), ".")
  )
}
