#' Do two labellings give the same groups?
#'
#' @param x,y Vectors of labels of any type, one for each expert, or fits or instances, whose
#'   `groups` are taken. If both have names they are matched by name, and otherwise by position.
#' @return `TRUE` if they group the experts alike, whatever the groups are called. `FALSE` if not,
#'   or if any label is `NA`.
#' @examples
#' same_partition(c(1, 1, 2), c("b", "b", "a"))
#' same_partition(c(p = 1, q = 1, r = 2), c(r = 1, p = 2, q = 2))
#' same_partition(c(1, NA, 2), c(1, 1, 2))
#' @export
same_partition <- function(x, y) {
  x <- as_labels(x, "x")
  y <- as_labels(y, "y")
  if (length(x) != length(y)) {
    fail(
      "argument",
      "{.arg x} has {length(x)} labels and {.arg y} has {length(y)}. They must label
                      the same experts."
    )
  }
  if (!is.null(names(x)) && !is.null(names(y)) && !identical(names(x), names(y))) {
    y <- y[locate(names(x), names(y), "names(x)", distinct = TRUE)]
  }
  !anyNA(x) && !anyNA(y) && grouped_alike(x, y)
}

grouped_alike <- function(x, y) identical(match(x, x), match(y, y))

as_labels <- function(x, arg) {
  check_given(missing(x), arg)
  if (inherits(x, c("banditclust_fit", "banditclust_instance"))) {
    x <- x$groups
  }
  if (!is.atomic(x) || length(x) == 0) {
    refuse(arg, "a vector of labels", x)
  }
  x
}
