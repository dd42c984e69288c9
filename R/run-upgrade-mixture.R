# Takes what earlier releases stored of a mixture to the next format.

upgrade_mixture <- function(run, format) {
  switch(
    as.character(format),
    "3" = mixture_from_format_3(run),
    "6" = mixture_from_format_6(run),
    "7" = mixture_from_format_7(run),
    run
  )
}

# Until format 7 it added up its own queries, on top of the history's answers.
mixture_from_format_7 <- function(run) {
  run$state$method.remembered <- max(0, run$state[["method.spent"]] - run$state$ledger.queries)
  run$state[["method.spent"]] <- NULL
  run
}

# Until format 3 the state was that of two classes, and of cells that were read once.
mixture_from_format_3 <- function(run) {
  run <- table_from_format_3(run)
  state <- run$state
  each_task <- function(value) rep(value, length(state$ledger.by_task))
  added <- list(
    classes = 2,
    log_chances = stats::plogis(c(outer(c(-1, 1), state$method.log_odds)), log.p = TRUE),
    asked = state$ledger.by_expert,
    rounds = state$ledger.rounds,
    spent_unsplit = 0,
    shape = 0,
    seen.low = each_task(Inf),
    seen.high = each_task(-Inf),
    seen.graded = each_task(0),
    seen.squares = each_task(0),
    seen.freedom = each_task(0)
  )
  run$state[paste0("method.", names(added))] <- added
  run
}

# Format 7 keeps several fits, and a study keeps its history apart from its own answers.
mixture_from_format_6 <- function(run) {
  state <- run$state
  moved <- c("classes", "log_chances")
  added <- list(weight = 1, tried = double(), evidence = double())
  added[paste0("1.", moved)] <- state[paste0("method.", moved)]
  run$state[paste0("method.", moved)] <- NULL
  run$state[paste0("method.fit.", names(added))] <- added
  run$state$method.rounds_before <- 0
  if (identical(run$kind, "study") && state$method.spent > sum(state$method.asked)) {
    run$history <- history_in(state, run$journal, length(run$experts))
  }
  run
}

# What a state's cells hold beyond the journal's answers. Each cell's are known only by their mean.
history_in <- function(state, journal, experts) {
  cells <- list(expert = state$method.table.expert + 1, task = state$method.table.task + 1)
  own <- logged_answers(journal, experts)
  cell <- factor(match(own$cell, cells$expert + (cells$task - 1) * experts), seq_along(cells$task))
  draws <- pmax(0, state$method.table.draws - tabulate(cell, nlevels(cell)))
  totals <- state$method.table.draws * state$method.table.value
  cells$value <- signif((totals - vapply(split(own$value + 0, cell), sum, 0)) / draws, 14)
  lapply(cells, function(column) rep(unname(column), draws))
}

# Until format 6 a fit's model had one fit, with no abilities, in the answers' own units. It has no
# measure of how strange its own members are, and so names no misfit.
model_from_format_6 <- function(model) {
  tasks <- model$tasks
  centre <- tasks$low / 2 + tasks$high / 2
  by_task <- function(x) c(t(x))
  model$labels <- seq_along(model$share)
  model$core <- list(
    misfit_threshold = Inf,
    columns.task = seq_along(centre) - 1,
    columns.centre = centre,
    columns.spread = 1 * (tasks$high > tasks$low),
    columns.two_valued = tasks$two_valued,
    columns.low = tasks$low,
    columns.high = tasks$high,
    columns.correlation = tasks$lasting,
    columns.ordered = rep(1, length(centre)),
    columns.option = numeric(length(centre)),
    weight = 1,
    `1.share` = model$share,
    `1.mean` = by_task(model$mean - centre),
    `1.variance` = by_task(model$variance),
    `1.doubt` = by_task(model$doubt),
    `1.loading` = numeric(length(model$mean))
  )
  model
}
