# Sourced by the other scripts, from the repository's root. What is missing is installed into
# .library/ in the checkout, so that the user's own libraries are left alone.

own_library <- file.path(getwd(), ".library", getRversion()[, 1:2])
dir.create(own_library, showWarnings = FALSE, recursive = TRUE)
.libPaths(c(own_library, .libPaths()))
Sys.setenv(R_LIBS = paste(.libPaths(), collapse = .Platform$path.sep))
cores <- min(4, parallel::detectCores(), na.rm = TRUE)

# The packages in DESCRIPTION's `fields`, as their least versions by name.
declared <- function(fields) {
  entries <- trimws(unlist(strsplit(read.dcf("DESCRIPTION", fields), ",")))
  least <- ifelse(grepl(">=", entries), gsub(".*>=|[ )]", "", entries), "0.0")
  stats::setNames(least, sub("[ (].*", "", entries))
}

lacking <- function(wanted) {
  present <- function(name) {
    nzchar(system.file(package = name)) && utils::packageVersion(name) >= wanted[[name]]
  }
  Filter(Negate(present), unique(names(wanted)))
}

install_own <- function(packages) {
  if ("@CRAN@" %in% getOption("repos")) {
    utils::chooseCRANmirror(ind = 1, local.only = TRUE)
  }
  # Spares the fs package, which testthat needs, a system library.
  Sys.setenv(USE_BUNDLED_LIBUV = "1")
  message("Installing ", toString(packages), ". This can take several minutes.")
  utils::install.packages(packages, own_library, Ncpus = cores)
}

install_missing <- function(wanted) {
  if (length(lacking(wanted)) > 0) {
    install_own(lacking(wanted))
  }
  if (length(lacking(wanted)) > 0) {
    stop(
      "Could not install ",
      toString(lacking(wanted)),
      ". See the messages above.",
      call. = FALSE
    )
  }
}

for_tests <- c("bit64", "callr", "data.table", "testthat", "tibble", "webfakes")

# `suggested` names the suggested packages that the caller needs too.
install_needs <- function(suggested) {
  install_missing(c(declared(c("Imports", "LinkingTo")), declared("Suggests")[suggested]))
}

install_checkout <- function(suggested = character()) {
  install_needs(suggested)
  message("Building banditclust.")
  Sys.setenv(MAKEFLAGS = Sys.getenv("MAKEFLAGS", paste0("-j", cores)))
  log <- tempfile()
  arguments <- c("CMD", "INSTALL", "-l", shQuote(own_library), ".")
  if (system2(file.path(R.home("bin"), "R"), arguments, stdout = log, stderr = log) != 0) {
    writeLines(readLines(log))
    stop("banditclust did not build. See the messages above.", call. = FALSE)
  }
}
