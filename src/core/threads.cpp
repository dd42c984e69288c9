#include "core/threads.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <future>
#include <system_error>
#include <thread>
#include <vector>

namespace banditclust {
namespace {

// Starting a thread takes about as long as visiting a tenth of so many cells.
constexpr double kFewestSharedCells = 1e5;
// A range has so many parts for each thread, so that they end at about the same time.
constexpr int kPartsAThread = 4;

thread_local int allowed_threads = 1;

int threads_for(double cells) { return cells < kFewestSharedCells ? 1 : allowed_threads; }

}  // namespace

void run_jobs(std::size_t jobs, int threads,
              const std::function<void(std::size_t, const Poll&)>& job, const Poll& poll) {
  constexpr std::chrono::milliseconds kPollEvery{50};
  std::atomic<std::size_t> next{0};
  std::atomic<bool> stop{false};
  const Poll worker_poll = [&stop] {
    if (stop) throw Cancelled{};
  };
  const auto work = [&] {
    try {
      for (std::size_t number = next++; number < jobs && !stop; number = next++) {
        job(number, worker_poll);
      }
    } catch (const Cancelled&) {
      // The caller already has the reason.
    }
  };
  // Not std::async(): in libc++ it waits for ever for a thread that could not start.
  std::vector<std::thread> workers;
  std::vector<std::future<void>> ends;
  const auto join = [&] {
    stop = true;
    for (std::thread& worker : workers) worker.join();
  };
  try {
    while (workers.size() < std::min<std::size_t>(jobs, threads)) {
      std::packaged_task<void()> task(work);
      ends.push_back(task.get_future());
      workers.emplace_back(std::move(task));
    }
    for (auto& end : ends) {
      while (end.wait_for(kPollEvery) != std::future_status::ready) poll();
      end.get();
    }
  } catch (const std::system_error& failure) {
    join();
    throw NoThreads(failure.what());
  } catch (...) {
    join();
    throw;
  }
  join();
}

void allow_threads(int threads) { allowed_threads = threads; }

void share_work(Index jobs, double cells, const std::function<void(Index, const Poll&)>& job,
                const Poll& poll) {
  if (jobs > 1 && threads_for(cells) > 1) {
    const auto numbered = [&job](std::size_t number, const Poll& own) {
      job(static_cast<Index>(number), own);
    };
    return run_jobs(jobs, threads_for(cells), numbered, poll);
  }
  for (Index number = 0; number < jobs; ++number) job(number, poll);
}

void share_range(Index size, double cells,
                 const std::function<void(Index, Index, const Poll&)>& part, const Poll& poll) {
  const Index parts = threads_for(cells) > 1 ? threads_for(cells) * kPartsAThread : 1;
  const auto edge = [=](Count number) { return static_cast<Index>(size * number / parts); };
  share_work(
      parts, cells,
      [&](Index number, const Poll& own) { part(edge(number), edge(number + 1), own); }, poll);
}

}  // namespace banditclust
