# Messages are cli templates. Users' text goes in by interpolation only, so it stays text. `...` has
# the headline, bullets named `i` or `x`, and under other names the error's fields.
fail <- function(kind, ..., .envir = parent.frame()) {
  parts <- list(...)
  is_text <- rlang::names2(parts) %in% c("", "i", "x")
  class <- c(paste0("banditclust_error_", kind), "banditclust_error")
  rlang::inject(cli::cli_abort(
    do.call(c, parts[is_text]),
    !!!parts[!is_text],
    class = class,
    call = user_frame(),
    .envir = .envir
  ))
}

# The frame of the function that the user called: the innermost exported function or S3 method that
# was not itself called by one of the package's functions.
user_frame <- function() {
  package <- topenv()
  exported <- mget(getNamespaceExports(package), package, ifnotfound = list(NULL))
  is_own <- function(number) number > 0 && identical(environment(sys.function(number)), package)
  parents <- sys.parents()
  for (number in rev(seq_along(parents))) {
    public <- is_own(number) &&
      !is_own(parents[number]) &&
      (exists(".Generic", sys.frame(number), inherits = FALSE) ||
        any(vapply(exported, identical, NA, sys.function(number))))
    if (public) {
      return(sys.frame(number))
    }
  }
}

advise <- function(..., .envir = parent.frame()) {
  cli::cli_inform(c(...), class = "banditclust_message", .envir = .envir)
}

caution <- function(..., kind = NULL, .envir = parent.frame()) {
  class <- c(sprintf("banditclust_warning_%s", kind), "banditclust_warning")
  cli::cli_warn(c(...), class = class, .envir = .envir)
}

# A value as a message shows it.
describe <- function(x) {
  if (is.null(x)) {
    return("NULL")
  }
  if (is.atomic(x) && !is.object(x) && is.null(dim(x)) && length(x) %in% 1:4) {
    return(paste(if (is.character(x)) quoted(x) else x, collapse = ", "))
  }
  sprintf("a value of class %s and length %s", class(x)[1], count_text(length(x)))
}

quoted <- function(text) encodeString(as.character(text), quote = "\"")

# The first few of so `many`.
some <- function(x, most = 5, many = length(x)) {
  shown <- paste(utils::head(x, most), collapse = ", ")
  if (many > most) paste(shown, "and", count_text(many - most), "more") else shown
}

in_words <- function(x) {
  if (length(x) < 2) x else paste(toString(x[-length(x)]), "and", x[length(x)])
}

count_text <- function(x) {
  formatC(round(x), format = "f", digits = 0, big.mark = ",", decimal.mark = ".")
}

percent_text <- function(share) paste0(signif(100 * share, 4), "%")

counted <- function(x, one, many = paste0(one, "s")) paste(count_text(x), if (x == 1) one else many)

say <- function(...) writeLines(strwrap(paste0(...), exdent = 2))

# R 4.2 gives these errors no class of their own.
is_time_limit <- function(problem) {
  kinds <- c("elapsed", "CPU", "session elapsed", "session CPU")
  conditionMessage(problem) %in% gettext(sprintf("reached %s time limit", kinds), domain = "R")
}

# As R treats an interrupt: `unhandled` runs only if no handler takes it, and then all calls end.
pass_on_interrupt <- function(interrupt, unhandled = NULL) {
  signalCondition(interrupt)
  force(unhandled)
  invokeRestart("abort")
}
