# Every outcome of a chat bandit's requests, and the replies that are paid for but not yet used.

no_outcomes <- list(
  chat = integer(),
  prompt = integer(),
  reply = character(),
  cut = character(),
  error = character()
)

as_outcomes <- function(rows) {
  Map(
    function(empty, name) c(empty, unlist(lapply(rows, `[[`, name))),
    no_outcomes,
    names(no_outcomes)
  )
}

# `send` is a chat_service(), and `names` are the chats'.
chat_log <- function(send, names) {
  rows <- list()
  held <- list()
  save <- NULL
  has_failed <- logical(length(names))
  cut <- double(length(names))

  note <- function(outcome) {
    rows[[length(rows) + 1]] <<- outcome
    held[[length(held) + 1]] <<- outcome
    if (!is.null(save) && is.na(outcome$error)) save(outcome)
  }
  places_held <- function(chat, prompt) {
    turns <- function(...) new_frame(..., turn = occurrence(...))
    vctrs::vec_match(
      turns(chat = chat, prompt = prompt),
      do.call(turns, as_outcomes(held)[c("chat", "prompt")])
    )
  }
  tell_of <- function(used) {
    first <- which(!is.na(used$error) & !has_failed[used$chat])
    if (length(first) > 0) {
      has_failed[used$chat[first]] <<- TRUE
      advise(
        "A call to {some(quoted(names[unique(used$chat[first])]))} failed: {used$error[first[1]]}"
      )
    }
    if (any(!is.na(used$cut))) {
      cut <<- cut + tabulate(used$chat[!is.na(used$cut)], length(names))
      advise(
        "Replies that were cut off or filtered so far:
         {some(paste(count_text(cut), 'from', quoted(names))[cut > 0], 12)}.",
        i = "They are taken as they are. The bandit's {.code $replies()} has the reasons."
      )
    }
  }

  list(
    # Takes positions, and gives `use(replies)`. Replies count as used only once that has returned.
    ask = function(chat, prompt, use) {
      # An interrupted call may have left requests under way.
      send(integer(), integer(), note)
      lacking <- is.na(places_held(chat, prompt))
      send(chat[lacking], prompt[lacking], note)
      places <- places_held(chat, prompt)
      used <- as_outcomes(held[places])
      values <- use(used$reply)
      held <<- held[!seq_along(held) %in% places]
      tell_of(used)
      values
    },
    all = function() as_outcomes(rows),
    # As R/run-checkpoint.R describes it.
    spool = list(
      held = function() Filter(function(outcome) is.na(outcome$error), held),
      attach = function(stored, save_one) {
        if (length(stored) > 0) {
          held <<- stored
        }
        save <<- save_one
      }
    )
  )
}
