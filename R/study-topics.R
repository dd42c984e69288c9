#' Missing, late and wrong answers in a study
#'
#' People answer late, leave blanks, quit and mistype. This page says what a [study][start_study()]
#' does about each, and what its guarantee then asks of you. A *cell* is one expert on one task, and
#' a *round* is the batch of queries that is out.
#'
#' @section Missing answers:
#' An answer that has not come stays owed, and its round waits for it. `study_drop()` closes all of
#' an expert's cells, and their later answers are left out. Queries that were asked count, whether
#' answered or not.
#'
#' Readers such as [read.csv()] turn a sheet's blanks into `NA`. So in a sheet as [write_queries()]
#' laid it out, with `answer_id` before `value`, a row with `NA` stays owed. [read_responses()]
#' tells blank from `NA`. If any row is either, a message says how many, and what was taken.
#'
#' With `missing = "close"`, `NA` closes its cell for good: it settles all that the cell owes, and
#' the method sets that round's other values of the cell aside. The guarantee assumes that each
#' query's answer is a fresh draw, and that it is either told as it came or replaced by `NA`. It
#' assumes nothing about why a cell goes missing. It does not hold if you ask again until an answer
#' comes or pleases, or go back to an earlier copy of the study for another try. Experts left
#' undecided may well be untypical.
#'
#' With `missing = "retry"`, `NA` is one failed query, which the method may ask again.
#' `study_close_round()` counts all that is still owed as failed and goes on, so that one slow
#' worker does not hold up the rest. Answers that come too late for their round are left out, but
#' only a sheet's `answer_id` can show that of one whose cell has since been asked again. Cells that
#' keep failing are treated as for [bandit_function()]. After 8 rounds in a row with no answer at
#' all, the study asks nothing until `study_extend()` is called, which needs no `extra_budget` for
#' that. The guarantee assumes that failing, being late or dropping out has nothing to do with any
#' answer of that round. So close rounds by the clock, not by what has come. If poor answers tend to
#' be late, use `"close"`.
#'
#' @section Answer ids and corrections:
#' An `answer_id` from [write_queries()] decides its row's cell, so ids that a spreadsheet has
#' turned into numbers or dates do no harm. A row that names another cell, or comes from the sheet
#' of another round or study, is refused. Your own answer ids serve too, unless they look like a
#' sheet's (`"r3-7"` or `"r3-7-kqxmzbt"`). A row whose id was told before is skipped. Each
#' `start_study()` begins a study of its own, also after the same [set.seed()].
#'
#' With `replace = TRUE`, such a row corrects the value instead, if its round is still open. Where
#' `sigma` is known, a value far from all others on its task draws a warning of class
#' `banditclust_warning_wild`. A round that ends with such a value, or with an `NA` that closed
#' a cell, can still be corrected until the next round's first answer, and that round is then
#' planned anew, which outdates its sheet. Correct only slips in recording: changing answers that
#' you dislike voids the guarantee.
#'
#' @section Studies of a mixture, or of the nearest method:
#' Any of their answers can be corrected at any time, and an answer that comes after its round still
#' joins the fit. The sheet that is out stays as it is. A mixture has no proof to protect, so any of
#' its rounds can be closed early. With `missing = "retry"`, the claim of [method_nearest()] holds
#' whatever makes an answer late. With `"close"`, tell `NA` only where an expert has no answer.
#'
#' @family studies
#' @name banditclust_study_answers
NULL
