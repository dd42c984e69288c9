# A checkpoint folder holds experiment.rds, which says whose it is, and a file for each batch.
# docs/study-format.md describes it.
checkpoint_format <- 1L

# Returns the `seed` to use, the finished `runs`, and a function to `save` more.
open_checkpoint <- function(folder, spec, seed_given) {
  if (is.null(folder)) {
    return(list(seed = spec$seed, runs = list(), save = NULL))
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
  compared <- setdiff(names(own), c("release", if (!seed_given) "seed"))
  differing <- compared[
    !vapply(compared, function(part) identical(as.list(found)[[part]], own[[part]]), NA)
  ]
  if (length(differing) > 0) {
    fail(
      "checkpoint",
      c(
        "{.file {folder}} belongs to another experiment, with another {differing}.",
        i = "Give a new folder, or delete this one to start again."
      )
    )
  }
  if (!identical(found$release, own$release)) {
    cli::cli_warn(
      "{.file {folder}} was begun with release {found$release}, whose methods may cost otherwise.",
      class = "banditclust_warning"
    )
  }
  files <- list.files(folder, "^runs-[0-9]+[.]rds$", full.names = TRUE)
  if (length(files) > 0) {
    advise("Resuming from {.file {folder}}, with its seed.")
  }
  list(seed = found$seed, runs = lapply(files, read_batch), save = function(runs) {
    file <- file.path(folder, sprintf("runs-%d.rds", min(runs$unit)))
    write_saved(list(runs = runs, checksum = checksum(runs)), file)
  })
}

read_batch <- function(file) {
  batch <- read_saved(file, "checkpoint", "part of a checkpoint (delete it to run that part again)")
  if (!is.list(batch) || !identical(batch$checksum, checksum(batch$runs))) {
    fail("checkpoint", "{.file {file}} is damaged. Delete it to run that part again.")
  }
  batch$runs
}

fingerprint <- function(spec) {
  read <- factory_needs(spec$bandit)$globals
  # A variable that the code itself changes, such as a counter, is no setting.
  changed <- unlist(lapply(Filter(rlang::is_closure, c(spec$bandit, read)), function(f) {
    assigned_outside(body(f))
  }))
  read <- read[sort(setdiff(names(read), changed), method = "radix")]
  list(
    format = checkpoint_format,
    release = unname(getNamespaceVersion("banditclust")),
    design = checksum(as_plain(spec$design)),
    methods = checksum(spec$methods),
    `bandit function` = checksum(as_plain(c(spec$bandit, read))),
    delta = spec$delta,
    budget = spec$budget %||% NA
  )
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
