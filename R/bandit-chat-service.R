# Sends prompts to chats. ellmer's parallel_chat() takes one chat at a time, asks a service that
# stays unavailable for ever, and loses all of a call's replies to one that it cannot parse.

# `ask(chat, prompt, use)` takes positions, and gives `use(replies)`. Replies count as used only
# once that has returned.
chat_service <- function(chats, prompts, max_active, rpm) {
  log <- list(chat = integer(), prompt = integer(), reply = character(), error = character())
  unused <- integer()
  have_failed <- integer()
  limit <- new_rate_limit(max_active, rpm)
  queue <- list()

  note <- function(request, reply, error = NA) {
    row <- length(log$chat) + 1L
    log$chat[row] <<- request$chat
    log$prompt[row] <<- request$prompt
    log$reply[row] <<- as.character(reply)
    log$error[row] <<- error
    unused[length(unused) + 1L] <<- row
  }
  send <- function(request) {
    failed <- function(problem) {
      if (inherits(problem, "httr2_http_429") && request$tries < 5) {
        limit$pause(httr2::resp_retry_after(problem$resp), 2^request$tries / 2)
        queue <<- c(list(replace(request, "tries", request$tries + 1)), queue)
      } else {
        note(request, NA, cli::ansi_strip(conditionMessage(problem)))
      }
    }
    started <- promises::promise(function(resolve, reject) {
      resolve(chats[[request$chat]]$clone()$chat_async(prompts[[request$prompt]]))
    })
    settled <- promises::then(started, function(reply) note(request, reply), failed)
    promises::finally(settled, limit$release)
  }
  held <- function(chat, prompt) {
    turns <- function(...) new_frame(..., turn = occurrence(...))
    own <- take(log[c("chat", "prompt")], unused)
    unused[vctrs::vec_match(turns(chat = chat, prompt = prompt), do.call(turns, own))]
  }
  drain <- function() {
    # R would compile each of ellmer's coroutines anew, for most of a second.
    level <- compiler::enableJIT(0)
    on.exit(compiler::enableJIT(level))
    while (length(queue) > 0 || limit$active() > 0) {
      while (length(queue) > 0 && limit$admit()) {
        request <- queue[[1]]
        queue <<- queue[-1]
        send(request)
      }
      # An error reply that cannot be parsed escapes its promise, and stops httr2's own polling.
      tryCatch(
        c(later::run_now(0.02), curl::multi_run(0)),
        rlang_error = function(problem) limit$release()
      )
    }
  }

  ask <- function(chat, prompt, use) {
    # An interrupted call may have left requests under way.
    queue <<- list()
    drain()
    lacking <- which(is.na(held(chat, prompt)))
    queue <<- lapply(lacking, function(i) list(chat = chat[i], prompt = prompt[i], tries = 1))
    drain()
    for (i in which(is.na(held(chat, prompt)))) {
      note(list(chat = chat[i], prompt = prompt[i]), NA, "The service's error could not be read.")
    }
    rows <- held(chat, prompt)
    values <- use(log$reply[rows])
    unused <<- setdiff(unused, rows)
    failed <- rows[!is.na(log$error[rows]) & !log$chat[rows] %in% have_failed]
    first <- failed[!duplicated(log$chat[failed])]
    have_failed <<- c(have_failed, log$chat[first])
    if (length(first) > 0) {
      advise(
        "A call to {some(quoted(names(chats)[log$chat[first]]))} failed: {log$error[first[1]]}"
      )
    }
    values
  }
  list(ask = ask, log = function() log)
}

new_rate_limit <- function(max_active, rpm) {
  force(c(max_active, rpm))
  active <- 0
  sent <- double()
  paused_until <- 0
  now <- function() as.double(Sys.time())
  list(
    active = function() active,
    admit = function() {
      sent <<- sent[sent > now() - 60]
      is_free <- active < max_active && length(sent) < rpm && now() >= paused_until
      if (is_free) {
        active <<- active + 1
        sent <<- c(sent, now())
      }
      is_free
    },
    release = function() active <<- active - 1,
    pause = function(asked, usual) {
      paused_until <<- max(paused_until, now() + min(60, if (is.na(asked)) usual else asked))
    }
  )
}
