new_method <- function(name, ...) `class<-`(list(name = name, ...), "banditclust_method")

check_method <- function(method, arg = "method") {
  check_class(method, arg, "method", "a method, such as `method_sequential()` with its brackets")
}

is_pac <- function(method) method$name %in% c("sequential", "three_step")

method_title <- function(method) {
  c(
    sequential = "sequential method",
    three_step = "three-step procedure",
    once = "read-once method",
    uniform = "uniform sampling",
    halving = "Sequential Halving"
  )[[method$name]]
}

#' @export
print.banditclust_method <- function(x, ...) {
  settings <- unlist(lapply(x[-1], as.character))
  say(
    "Method: ",
    method_title(x),
    if (length(settings) > 0) paste0(" (", toString(paste(names(settings), "=", settings)), ")")
  )
  invisible(x)
}
