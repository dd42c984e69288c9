# A checkpoint folder holds experiment.rds, which says whose it is, and a file for each batch.
# docs/study-format.md describes it.

# Returns the `seed` to use, the finished `runs`, and a function to `save` more. The experiment has
# so many `units`.
open_checkpoint <- function(folder, spec, seed_given, units) {
  if (is.null(folder)) {
    return(list(seed = spec$seed, runs = NULL, save = NULL))
  }
  check_string(folder, "checkpoint")
  dir.create(folder, showWarnings = FALSE, recursive = TRUE)
  manifest <- file.path(folder, "experiment.rds")
  own <- c(fingerprint(spec), seed = spec$seed)
  if (!file.exists(manifest)) {
    if (length(list.files(folder)) > 0) {
      fail("checkpoint", "{.file {folder}} holds other files. Give a new or empty folder.")
    }
    write_saved(own, manifest)
  }
  found <- read_saved(manifest, "checkpoint", "part of a checkpoint")
  found <- upgrade(as.list(found), "checkpoint")
  compared <- setdiff(names(own), c("release", if (!seed_given) "seed"))
  differing <- compared[
    !vapply(compared, function(part) identical(found[[part]], own[[part]]), NA)
  ]
  if (length(differing) > 0) {
    fail(
      "checkpoint",
      "{.file {folder}} belongs to another experiment, which differs in its {differing}.",
      i = "It holds that experiment's runs. Give this one a new folder."
    )
  }
  spec$seed <- found$seed
  files <- list.files(folder, "^runs-[0-9]+[.]rds$", full.names = TRUE)
  runs <- finished_runs(files)
  same_release <- identical(found$release, own$release)
  check_same_results(runs, spec, units, same_release, folder)
  if (!same_release) {
    caution(
      "{.file {folder}} was begun with release {found$release}, whose methods may cost otherwise."
    )
  }
  if (length(files) > 0) {
    advise("Resuming from {.file {folder}}, with its seed.")
  }
  list(seed = found$seed, runs = runs, save = function(runs) {
    # A unit whose run failed comes again, and its first file may hold other units.
    number <- min(runs$unit)
    while (file.exists(file <- file.path(folder, sprintf("runs-%d.rds", number)))) {
      number <- number + 1
    }
    write_saved(list(runs = runs, checksum = checksum(runs)), file)
  })
}

# A run that failed is not finished: its outage may have passed.
finished_runs <- function(files) {
  if (length(files) == 0) {
    return(NULL)
  }
  runs <- stack_rows(lapply(files, read_batch))
  for (column in setdiff(c("witness", "answers", "seconds"), names(runs))) {
    runs[[column]] <- rep(NA_real_, length(runs$unit))
  }
  take(runs, runs$status != "failed")
}

# A finished experiment mixes no new runs with the old, so it is checked for only so long.
most_checking_seconds <- 1

check_same_results <- function(runs, spec, units, same_release, folder) {
  if (is.null(runs)) {
    return()
  }
  keys <- run_key(runs$unit, runs$method, spec)
  finished <- sum(!duplicated(keys) & runs$unit <= units) == units * length(spec$methods)
  checked <- witnesses(runs, spec)
  until <- proc.time()[[3]] + if (finished) most_checking_seconds else Inf
  for (run in if (finished) quickest_first(checked) else checked) {
    if (proc.time()[[3]] + max(run$seconds, 0, na.rm = TRUE) > until) {
      break
    }
    # Another release may ask other questions.
    if (!same_release) {
      run$answers <- NA
    }
    why <- disagreement(run, spec)
    if (!is.null(why)) {
      fail(
        "checkpoint",
        "{.file {folder}} seems to belong to another experiment: a finished replicate of design
         row {unit_row(run$unit, spec)} now {why}.",
        i = "Restore what the bandit function reads, or give a new folder."
      )
    }
  }
}

read_batch <- function(file) {
  batch <- read_saved(file, "checkpoint", "part of a checkpoint (delete it to run that part again)")
  if (!is.list(batch) || !identical(batch$checksum, checksum(batch$runs))) {
    fail("checkpoint", "{.file {file}} is damaged. Delete it to run that part again.")
  }
  batch$runs
}

fingerprint <- function(spec) {
  methods <- lapply(spec$methods, function(method) {
    lapply(method, function(setting) {
      if (is.function(setting)) code_and_variables(setting) else setting
    })
  })
  list(
    format = stored_format,
    release = unname(getNamespaceVersion("banditclust")),
    design = checksum(as_plain(spec$design)),
    methods = checksum(methods),
    `bandit function` = checksum(code_and_variables(spec$bandit)),
    delta = spec$delta,
    k = checksum(spec$k),
    budget = spec$budget %||% NA,
    mistakes = spec$mistakes %||% 0
  )
}

code_and_variables <- function(f) {
  found <- globals::globalsOf(f, environment(f), mustExist = FALSE, dotdotdot = "ignore")
  is_users <- function(home) {
    !is.null(home) &&
      !grepl("^(base$|package:|imports:)", environmentName(home)) &&
      !isNamespace(home)
  }
  read <- unclass(found)[vapply(attr(found, "where"), is_users, NA)]
  # A variable that the code itself changes, such as a counter, is no setting.
  changed <- unlist(lapply(Filter(rlang::is_closure, c(f, read)), function(f) {
    assigned_outside(body(f))
  }))
  read <- read[!names(read) %in% changed & !duplicated(names(read))]
  as_plain(c(f, read[order(as_utf8(as.character(names(read))), method = "radix")]))
}

assigned_outside <- function(code) {
  if (!is.call(code)) {
    return(NULL)
  }
  c(
    if (identical(code[[1]], quote(`<<-`))) all.vars(code[[2]])[1],
    unlist(lapply(Filter(is.call, as.list(code)), assigned_outside))
  )
}

# Data that checksum() can read: code as text, factors as their labels, no environments.
as_plain <- function(x) {
  if (is.function(x) || is.language(x)) {
    deparse(x, control = "digits17")
  } else if (is.factor(x)) {
    as.character(x)
  } else if (is.list(x)) {
    lapply(unclass(x), as_plain)
  } else if (is.atomic(x)) {
    x
  }
}
