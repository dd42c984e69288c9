#' Roll calls of the 109th United States Senate
#'
#' How 102 members voted on 645 roll calls in 2005 and 2006. The members include the President,
#' whose announced positions count as votes, and a senator who replaced another. About 4.5% of the
#' cells are missing.
#'
#' @format A list of three:
#' * `votes`: an integer matrix with a row for each member and a column for each roll call. 1 is
#'   yea, 0 is nay, and `NA` is no vote.
#' * `members`: a data frame with each row's `member`, `state` and `party` (`"D"`, `"R"` or
#'   `"Indep"`).
#' * `roll_calls`: a data frame with each column's `roll_call` (session and number), `date` and
#'   `question`.
#' @source Compiled by Keith Poole and Jeff Lewis, and distributed by Simon Jackman as `s109` in the
#'   pscl package, under GPL-2.
#' @examples
#' senate109$votes[1:4, 1:6]
#' table(senate109$members$party)
"senate109"

#' A crowd's answers about two kinds of bird
#'
#' Each of 39 workers on Mechanical Turk said which of two blue birds is in each of 108 photographs.
#'
#' @format A list of two:
#' * `answers`: a data frame with each `expert`'s `value`, `"A"` or `"B"`, for each `task`.
#' * `gold`: the true values, named by task.
#' @source Welinder, P., Branson, S., Belongie, S. and Perona, P. (2010). The Multidimensional
#'   Wisdom of Crowds. *Advances in Neural Information Processing Systems*. It is under the Clear
#'   BSD licence, which is in the package's file `COPYRIGHTS`. This copy is from Yuan Li's
#'   collection, with new ids.
#' @examples
#' head(bluebird$answers)
#' table(bluebird$gold)
"bluebird"
