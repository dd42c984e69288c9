#' The result of a run
#'
#' [cluster_experts()] and [study_result()] return a fit. Read it with
#' [tidy()][tidy.banditclust_fit] for its experts, `tidy(fit, "groups")` for its groups and
#' `glance()` for the run. These have the same columns for every method. A fit is a list, and fields
#' that are not named here are internal. A *cell* is one expert on one task, and a *draw* is one
#' answer to it.
#'
#' @section All fits:
#' * `groups` is an integer vector of the labels, named by expert. They run from 1 to `k` in order
#'   of first appearance, and an undecided expert has `NA`. [add_experts()] keeps the numbers that
#'   the groups had.
#' * `guess`: each expert's label or, for an undecided one, a best guess with no guarantee. It is
#'   `NA` where there are no draws to guess from.
#' * `k`: the groups found. For a method with the guarantee, at least so many exist, with
#'   probability at least `1 - delta` and whatever their true number. `k_range` is the fewest and
#'   most asked for.
#' * `group_names`: by group, its name from `known`, or `NA`.
#' * `status` says why the run stopped.
#'     * `"complete"`: the method reached its end. Some experts may be unlike every group.
#'     * `"data_exhausted"`: it has asked all that could help, and some experts have no label. Their
#'       cells are missing, or they fit no group or lie between two.
#'     * `"no_split"`: the run ended before the groups were shown to differ. This does not prove
#'       that there is one group.
#'     * `"budget_spent"`: what was left of the budget was too little for the next step.
#'     * `"rounds_spent"`: the run used all its rounds before every expert was labelled.
#'     * `"faulty_references"`: [the references failed their check][verify_experts()], so nobody
#'       has a verdict.
#'     * `"outage"`: no query at all was being answered.
#'     * `"undecided"`: a [method of your own][method_function()] left experts without a label.
#'     * `"in_progress"`: a study awaits answers, or the run failed or was interrupted.
#' * `guaranteed` says whether the method's guarantee applies. The print states it, and it holds for
#'   the labels given whatever the status. If it does not apply, `caveats` says why.
#' * `checked` says what became of [the checks][banditclust_checks], whose findings are in `checks`.
#'   It is `"failed"` if any found a fault, and `"cut short"` if the budget ended first or they are
#'   still under way. It is `"skipped"` if none was asked for or the run has not come to them, and
#'   otherwise `"passed"`.
#' * `queries`, `rounds`: the observations asked for, `NA` answers included, and their batches.
#' * `cost`, `cost_by_step`: what they cost under the `prices`, or else their number.
#' * `failed`, `failed_by_expert`: how many `NA` answers were taken for failed queries.
#' * `lost_cells`: how many cells were closed or given up.
#' * `queries_by_step` (`search`, `task`, `classify` and, with the check, `verify`),
#'   `queries_by_expert`, `queries_by_task`.
#' * `task`: the deciding task, which labelled the most experts.
#' * `representatives`: an expert of each group, the first to be told apart or, for
#'   [method_batched()], one who is certified to be in its core.
#' * `added`: the experts who came by [add_experts()], if any did.
#' * `method`, `delta`, `budget`, `prices`, `known`, `mistakes`, `experts`, `tasks`, `sigma`,
#'   `source`, `noise`, `missing`: what was run.
#' * `profiles`, except for the sequential method and the published procedure: a data frame with
#'   each `group`'s `mean` and `sd` on each `task` that was read, and the `cells` behind it. The
#'   tasks that matter most come first.
#' * `options`, with `categorical` tasks: a data frame with each `group`'s `share` of each `option`
#'   of each `task`. Such a task's profile is the share of its most telling `option`.
#'
#' @section The sequential method adds:
#' * `evidence`: a data frame with the `task`, `draws` and `mean` behind each `expert`'s label.
#'   That is the task that the expert was asked most.
#' * `limits`: a data frame with each `group`'s `draws`, `mean` and
#'   confidence limits (`lower`, `upper`) on each `task` in use, the deciding one first. The
#'   guarantee covers them all at once. [separating_tasks()] compares them. With estimated noise it
#'   also has the group's `sigma` on that task, and an upper limit for it (`sigma_upper`).
#'
#' @section The batched and nearest methods add:
#' * `cores`: for [method_batched()], a data frame with a row for each `task` of each `face` of each
#'   `group`'s core. A row of means is in the core if, for each of its faces, `sum(weight * mean)`
#'   is at least the `threshold`, in the answers' own units. It is empty until labels are given.
#' * `exemplars`: for [method_nearest()], a data frame of each `expert` whose complete row helps to
#'   define a `group`'s centre. `group_excess` estimates each `group`'s exemplars' mean `excess`
#'   `from` each other's. With a tolerance, `excess` has each `expert`'s for its nearest `group`,
#'   `agreement` is that of each group's exemplars with one another, and `mixed` has each such
#'   `expert` with the group that it lies `toward`.
#' * `scores`: each `expert`'s `score` on the line `from` one group's centre `to`
#'   another's, with a rough standard error (`se`). There is a row for each group but its own.
#' * `between`: the experts without a label who seem to lie between the groups.
#' * `wanting`, `stalled`: for [method_nearest()], the experts who lack too many answers for a
#'   verdict, and the exemplars whose answers were lacking when the run ended.
#'
#' @section A mixture adds:
#' * `chances`, `confidence`, `log_odds`: the model's chance of each group
#'   (a matrix with a row for each expert), that of the label given and, with two groups, the log
#'   odds of group 2.
#' * `k_table`: a data frame with each `k` that was tried, and its `score`: the log evidence, less
#'   that of the best. `factors` is how many hidden traits, such as an ability, were needed to
#'   explain why a group's members vary together on several tasks. Numbers well past the best are
#'   not tried.
#' * `set_aside`: the table's columns that were left out as no tasks. `lone_task` is a task that was
#'   kept, although it alone tells some groups apart.
#' * `task_ranking`: a data frame of the tasks, best first. It has the `cells`
#'   read, the `gap` (group 2's mean minus group 1's or, with more groups, the range of the means,
#'   shrunk toward zero) and the `separation` (a typical gap, in standard deviations within a
#'   group). If cells may be repeated, that deviation is split into the noise (`sigma`) and the
#'   experts' own differences (`tau`).
#'
#' @param object A fit.
#' @param ... Not used.
#' @return `summary()` gives a list of tables that prints as a report.
#' @seealso [The checks of a fit][banditclust_checks], [tidy()][tidy.banditclust_fit] and its kin,
#'   [plot.banditclust_fit()], [raw_answers()]
#' @examples
#' set.seed(1)
#' fit <- cluster_experts(bandit_gaussian(sparse_instance(n = 30, d = 20, s = 4, gap = 2)))
#' summary(fit)
#' @name banditclust_fit
NULL

# Returns the fit in today's format.
check_fit <- function(fit) {
  check_class(fit, "fit", "fit", "a fit, as from `cluster_experts()`")
  fit$format <- fit[["format"]] %||% 1L
  fit <- upgrade(fit, "fit")
  if (isTRUE(fit$has_doubts)) with_verdicts_retested(fit) else fit
}

# Withdraws each verdict that the fit's own answers do not prove.
with_verdicts_retested <- function(fit) {
  fit$has_doubts <- NULL
  again <- refitted(fit)
  same_group <- fit$exemplars$group[match(again$representatives, fit$exemplars$expert)]
  is_kept <- (same_group[again$groups] == fit$groups) %in% TRUE
  misfits <- intersect(fit$checks$misfits, again$checks$misfits)
  if (all(is_kept | is.na(fit$groups)) && length(misfits) == length(fit$checks$misfits)) {
    return(fit)
  }
  fit$groups[!is_kept] <- NA
  fit$checks$misfits <- misfits
  fields <- c("status", "guaranteed", "caveats")
  replace(fit, fields, unclass(again)[fields])
}

# `keep(fit)` gets the fit before its answers are checked, so that no check can lose them.
new_fit <- function(run, setup, plan, journal, report = run_report(run), keep = identity) {
  bandit <- setup$bandit
  traits <- setup$traits
  report <- with_accounts(report, journal, plan)
  expert_names <- id_text(bandit$experts)
  # The core's labels, in the order of their groups. Added experts change no group's number.
  labels <- report$labels
  if (length(plan$numbered_by) > 0) {
    labels <- setdiff(c(report$groups[plan$numbered_by], labels), NA)
  }
  numbering <- match(seq_along(labels), labels)
  groups <- `names<-`(numbering[report$groups], expert_names)
  report$words <- function() {
    recorded <- bandit$record$value
    c(recorded[!duplicated(recorded)], plan$words, journal_values(journal))
  }
  evidence <- traits$evidence(report, setup, numbering)
  group_names <- evidence$group_names %||% rep(NA_character_, max(1L, groups, na.rm = TRUE))
  has_failures <- may_have_failures(plan)
  failed <- count_failed(if (has_failures) journal, length(groups))
  fit <- c(
    list(
      groups = groups,
      k = length(group_names),
      group_names = group_names,
      status = report$status,
      guaranteed = FALSE,
      caveats = character(),
      checked = "skipped",
      queries = report$queries,
      cost = report$cost,
      rounds = report$rounds,
      lost_cells = report$lost,
      failed = sum(failed),
      failed_by_expert = `names<-`(failed, expert_names),
      queries_by_step = report$by_step,
      cost_by_step = report$cost_by_step,
      queries_by_expert = `names<-`(report$by_expert, expert_names),
      queries_by_task = `names<-`(report$by_task, id_text(bandit$tasks)),
      task = bandit$tasks[report$task],
      representatives = bandit$experts[report$representatives[labels]],
      guess = `names<-`(evidence$guess %||% groups, expert_names)
    ),
    evidence[!names(evidence) %in% c("guess", "group_names")],
    list(
      method = plan$method,
      delta = setup$delta + (plan$earlier$earlier_delta %||% 0),
      mistakes = setup$mistakes,
      budget = plan$budget + (plan$earlier$queries %||% 0),
      experts = bandit$experts,
      tasks = bandit$tasks,
      sigma = bandit$sigma,
      source = bandit$kind,
      noise = setup$noise,
      missing = plan$missing %||% "close",
      k_range = setup$k,
      format = stored_format,
      journal = journal
    )
  )
  fit$prices <- if (!is.null(plan$prices)) `names<-`(plan$prices, id_text(bandit$tasks))
  fit$categorical <- plan$categorical
  fit$spellings <- plan$spellings
  fit$prompts <- plan$prompts
  fit$row_checksums <- if (are_numbers(bandit$experts)) {
    bandit_traits(bandit$kind)$row_checksums(bandit)
  }
  fit$added <- if (!is.null(plan$added)) bandit$experts[-seq_len(plan$added)]
  check <- report$tables$check
  may_go_on <- fit$status != "complete" || isTRUE(check$whole == 0 && check$wanted >= 2)
  if (may_go_on || traits$keeps_state) {
    fit$resume <- new_resume(run, setup, plan, journal)
  }
  # Without its class for now, since `$` would look for a method each time.
  keep(`class<-`(fit, "banditclust_fit"))
  fit$checks <- with_findings(check_model(fit, report, setup), plan$earlier$checks)
  fit$checks$wanted <- if (isTRUE(check$wanted >= 2)) check$wanted * price_unit(plan$prices)
  fit <- with_group_names(fit, plan$examples)
  notes <- failure_notes(fit)
  fit$checked <- check_outcome(notes, isTRUE(check$begun == 1), isTRUE(check$whole == 1))
  fit$caveats <- caveats(fit, traits, notes)
  fit$guaranteed <- traits$guarantee && length(fit$caveats) == 0
  `class<-`(fit, "banditclust_fit")
}

# The fit of a run as its `state` stands, without going on.
stored_fit <- function(bandit, plan, state, journal) {
  with_run(bandit, plan, state, function(run, setup) new_fit(run, setup, plan, journal))
}

# Calls `use(run, setup)` with the run of a fit that has its state. It gets no answers, but
# may plan with a larger `budget`.
with_stored_run <- function(fit, use, budget = 0) {
  stored <- stored_run(fit)
  stored$plan$budget <- max(stored$plan$budget, budget)
  source <- new_bandit("function", fit$experts, fit$tasks, fit$sigma, categorical = fit$categorical)
  with_run(source, stored$plan, stored$state, use)
}

# Such a fit, with the fields that this release would give it.
refitted <- function(fit) {
  with_stored_run(fit, function(run, setup) new_fit(run, setup, setup$plan, fit$journal))
}

new_resume <- function(run, setup, plan, journal) {
  resume <- list(format = stored_format, plan = plan, state = run_state(run))
  resume$bandit <- bandit_checksum(setup$bandit)
  resume$absent <- setup$bandit$absent
  resume$has_holes <- if (!setup$traits$claim$fresh && has_holes(setup$bandit)) TRUE
  seal_resume(resume, journal)
}

seal_resume <- function(resume, journal) {
  resume$checksum <- checksum(list(resume$plan, resume$state, journal$pending, journal$inbox))
  resume
}

# What a stopped fit needs to go on, in today's format.
stored_run <- function(fit) {
  seal <- function(resume) seal_resume(resume, fit$journal)
  upgrade(
    fit$resume,
    "run",
    function(resume) identical(resume$checksum, seal(resume)$checksum),
    seal
  )
}

group_sizes <- function(groups, fewest = 2) {
  tabulate(groups, max(min(2, fewest), groups, na.rm = TRUE))
}
