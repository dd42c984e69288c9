# What each event of a history does to its world.

# A function that fails leaves its fit in the error.
surviving <- function(run) {
  tryCatch(run, banditclust_error_callback = function(problem) {
    if (!grepl("The service broke", conditionMessage(problem))) {
      stop(problem)
    }
    problem$fit
  })
}

# A call that the package may refuse for a stated reason, which then changes nothing.
unless_refused <- function(call, reasons, otherwise = NULL) {
  tryCatch(call, banditclust_error = function(problem) {
    if (!grepl(reasons, gsub("\\s+", " ", conditionMessage(problem)))) {
      stop(problem)
    }
    otherwise
  })
}

is_study <- function(world) world$kind == "study"
world_fit <- function(world) if (is_study(world)) study_result(world$x) else world$x

start_arguments <- function(world) {
  job <- world$job
  caps <- job[intersect(c("rounds", "per_expert"), names(job))]
  named <- seq_len(min(job$experts, (job$known %||% 0) * job$k))
  early <- world_table(world, seq_len(job$experts))
  list(
    delta = history_delta,
    method = do.call(paste0("method_", job$method), c(caps, job$settings)),
    budget = ceiling(job$budget * world$ample),
    k = job$k,
    prices = world$prices,
    known = if (length(named) > 0) stats::setNames(letters[world$truth[named]], paste0("e", named)),
    history = if (isTRUE(job$history)) replace(early, col(early) %% 3 != 1, NA)
  )
}

# verify_experts() takes no cap and no history.
is_verification <- function(job) {
  isTRUE(job$verify) && !is.null(job$known) && is.null(job$per_expert) && is.null(job$history)
}

on_start <- function(world, event) {
  job <- world$job
  arguments <- start_arguments(world)
  start <- function(calls) {
    if (is_study(world)) {
      source <- list(paste0("e", seq_len(job$experts)), job$tasks, missing = job$missing)
      return(do.call(start_study, c(source, answer_kind(job), arguments)))
    }
    bandit <- world_bandit(world, calls)
    if (is_verification(job)) {
      shared <- arguments[intersect(names(arguments), c("delta", "budget", "prices", "checkpoint"))]
      claimed <- stats::setNames(letters[world$truth[seq_len(job$experts)]], bandit$experts)
      settings <- c(list(bandit, arguments$known, claimed), job$settings, job["rounds"], shared)
      return(surviving(do.call(verify_experts, settings)))
    }
    surviving(do.call(cluster_experts, c(list(bandit), arguments)))
  }
  has_checkpoint <- isTRUE(job$checkpoint) && world$kind == "function"
  arguments$checkpoint <- if (has_checkpoint) file.path(world$folder, "checkpoint")
  world$x <- unless_refused(start(event$calls), "No label can be proved|must hold values")
  if (has_checkpoint && identical(world$x$status, "in_progress")) {
    world$x <- start(Inf)
  }
}

# A run has its rounds afresh from here.
renew_rounds <- function(world) {
  fit <- world_fit(world)
  world$renewed <- if (is.null(fit$journal)) fit$rounds else length(fit$journal$log)
  world$is_renewed_live <- !is.null(fit$journal)
}

on_extend <- function(world, event) {
  extra <- ceiling(event$share * world$ample)
  if (extra > 0 && world_fit(world)$status != "in_progress") {
    renew_rounds(world)
  }
  if (is_study(world)) {
    world$x <- unless_refused(study_extend(world$x, extra, world$missing), "open round", world$x)
    return()
  }
  if (event$whole) {
    world$lacked <- 0
  }
  bandit <- world_bandit(world, event$calls)
  world$x <- surviving(resume_clustering(world$x, bandit, extra))
}

on_add <- function(world, event) {
  before <- mget(c("x", "size", "lacked", "kind", "renewed"), world)
  renew_rounds(world)
  world$size <- world$size + event$count
  if (is_study(world)) {
    world$x <- add_experts(world$x, paste0("e", (before$size + 1):world$size))
    return()
  }
  is_alone <- event$form == "alone" || event$form == "live" && stats::runif(1) < 0.5
  world$lacked <- if (is_alone) before$size else 0
  if (event$form == "live" && world$kind == "table") {
    world$kind <- "function"
  }
  more <- unless_refused(
    surviving(add_experts(world$x, world_bandit(world), world$ample)),
    "round that is still open|must cover the rest|must hold values"
  )
  list2env(if (is.null(more)) before else list(x = more), world)
}

on_save <- function(world, event) {
  path <- tempfile(tmpdir = world$folder)
  saveRDS(world$x, path)
  loaded <- if (is_study(world)) load_study(save_study(world$x, path)) else readRDS(path)
  keep_rule("What was saved loads as it was.", identical(loaded, world$x))
}

# A series of audits, each saved and read back. It leaves the run as it is.
on_audit <- function(world, event) {
  fit <- audit <- world_fit(world)
  kept <- mget(c("given", "kind", "lacked", "dark"), world)
  on.exit(list2env(kept, world))
  world$kind <- if (is_study(world)) "function" else world$kind
  world$lacked <- 0
  budget <- event$each * world$size * max(1, world$prices)
  for (number in seq_len(event$times)) {
    before <- nrow(world$given)
    audit <- unless_refused(
      audit_groups(audit, world_bandit(world), budget, history_delta),
      "no groups to audit|nothing could be tested|nobody is left|must hold values"
    )
    if (is.null(audit)) {
      return()
    }
    asked <- if (world$kind == "function") nrow(world$given) - before
    check_audit_rules(world, fit, audit, budget, asked)
    audit <- unserialize(serialize(audit, NULL))
  }
}

on_trouble <- function(world, event) world$trouble <- event$trouble

on_outage <- function(world, event) world$dark <- event$rounds

on_missing <- function(world, event) {
  other <- setdiff(c("close", "retry"), world$missing)
  if (is_study(world)) {
    changed <- unless_refused(study_extend(world$x, 0, other), "open round has an NA")
    if (is.null(changed)) {
      return()
    }
    world$x <- changed
  }
  world$missing <- other
}

# A row for each answer that is owed.
owed_rows <- function(study) {
  owed <- study_ask(study)
  vctrs::data_frame(expert = rep(owed$expert, owed$n), task = rep(owed$task, owed$n))
}

tell_rows <- function(world, rows) {
  if (nrow(rows) > 0) {
    rows$value <- world_answers(world, expert_numbers(rows$expert), rows$task)
    world$x <- study_tell(world$x, rows)
  }
}

on_tell <- function(world, event) {
  for (round in seq_len(event$rounds)) {
    tell_rows(world, owed_rows(world$x))
  }
}

# Slow workers return the top of their sheets before the round is closed, and perhaps more later.
on_deadline <- function(world, event) {
  rows <- owed_rows(world$x)
  place <- stats::ave(seq_along(rows$task), rows$expert, FUN = function(x) seq_along(x) / length(x))
  slow <- c(event$who[1], world$size + 1 - event$who[2])
  is_late <- expert_numbers(rows$expert) %in% slow & place > event$share
  if (!any(is_late) || world$missing == "close" && world$job$method != "mixture") {
    return()
  }
  round <- length(world$x$journal$log)
  tell_rows(world, rows[!is_late, ])
  if (length(world$x$journal$log) == round) {
    world$x <- study_close_round(world$x)
  }
  # Late answers will join the round's record, which then no longer shows that it had none.
  if (all(is.na(world$x$journal$log[[round + 1]]$value))) {
    world$silent <- c(world$silent, round + 1)
  }
  # A late answer goes to the open round if that asks its cell again, and else joins the fit.
  if (event$late && world$job$method == "nearest") {
    tell_rows(world, rows[is_late, ])
  }
}

on_drop <- function(world, event) {
  left <- study_drop(world$x, paste0("e", min(event$who, world$size)))
  world$x <- if (event$in_copy) study_tell(world$x, left) else left
  world$has_dropped <- TRUE
}

# Someone's answers are typed wrongly, and put right: a round later if the method allows that.
on_slip <- function(world, event) {
  rows <- owed_rows(world$x)
  if (nrow(rows) < 2) {
    return()
  }
  is_amendable <- world$job$method %in% c("nearest", "mixture")
  own <- rows$expert == rows$expert[nrow(rows)] & seq_len(nrow(rows)) > 1
  slips <- rows[own, ]
  slips$value <- world_answers(world, expert_numbers(slips$expert), slips$task)
  slips$answer_id <- paste("slip", event$seed, seq_len(nrow(slips)))
  typed <- slips
  typed$value[!is.na(typed$value)] <- 1
  world$x <- study_tell(world$x, typed)
  if (is_amendable) {
    tell_rows(world, owed_rows(world$x))
  }
  world$x <- study_tell(world$x, slips, replace = TRUE)
}

on_finish <- function(world, event) {
  if (!is_study(world)) {
    return(on_extend(world, list(share = 0, calls = Inf, whole = FALSE)))
  }
  # Each round that counts may follow seven that do not, and one of controls alone.
  for (round in seq_len(if (is.null(world$job$rounds)) 2000 else 9 * world$job$rounds + 8)) {
    rows <- owed_rows(world$x)
    if (nrow(rows) == 0) {
      return()
    }
    tell_rows(world, rows)
  }
  keep_rule("The run ends.", FALSE)
}

# Every fault is mended, and there is plenty more budget.
on_mend <- function(world, event) {
  world$trouble <- list(kind = "none")
  world$dark <- 0
  before <- world_fit(world)
  on_extend(world, list(share = 3, calls = Inf, whole = TRUE))
  on_finish(world, event)
  check_taken_up(world, before)
}
