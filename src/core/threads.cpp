#include "core/threads.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <future>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

namespace banditclust {
namespace {

// Starting a thread takes about as long as visiting a tenth of so many cells.
constexpr double kFewestSharedCells = 6e4;
// A range has so many parts for each thread, so that they end at about the same time.
constexpr int kPartsAThread = 2;
constexpr std::chrono::milliseconds kPollEvery{50};

thread_local int allowed_threads = 1;

int threads_for(double cells) { return cells < kFewestSharedCells ? 1 : allowed_threads; }

// Threads that take the jobs in turn. They are stopped and joined when it goes out of scope.
class Crew {
 public:
  Crew(Index jobs, const NumberedJob& job)
      : jobs_(jobs), job_(job), allowed_before_(std::exchange(allowed_threads, 1)) {}
  Crew(const Crew&) = delete;
  Crew& operator=(const Crew&) = delete;
  ~Crew() {
    stop_ = true;
    for (std::thread& worker : workers_) worker.join();
    allowed_threads = allowed_before_;
  }

  // False if the system will not start another thread. std::async() would not do, since in libc++
  // it waits for ever for a thread that could not start.
  bool hire() {
    std::packaged_task<void()> task([this] {
      try {
        work([this] {
          if (stop_) throw Cancelled{};
        });
      } catch (const Cancelled&) {
        // The caller already has the reason.
      }
    });
    std::future<void> end = task.get_future();
    try {
      workers_.emplace_back(std::move(task));
    } catch (const std::system_error&) {
      return false;
    }
    ends_.push_back(std::move(end));
    return true;
  }

  void work(const Poll& poll) {
    for (Index number = next_++; number < jobs_ && !stop_; number = next_++) job_(number, poll);
  }

  void wait(const Poll& poll) {
    for (std::future<void>& end : ends_) {
      while (end.wait_for(kPollEvery) != std::future_status::ready) poll();
      end.get();
    }
  }

 private:
  Index jobs_;
  const NumberedJob& job_;
  int allowed_before_;
  std::atomic<Index> next_{0};
  std::atomic<bool> stop_{false};
  std::vector<std::thread> workers_;
  std::vector<std::future<void>> ends_;
};

}  // namespace

void run_jobs(Index jobs, int threads, const NumberedJob& job, const Poll& poll) {
  Crew crew(jobs, job);
  for (int hired = 0; hired < std::min(jobs, threads); ++hired) {
    if (!crew.hire()) throw NoThreads("A thread could not start.");
  }
  crew.wait(poll);
}

void allow_threads(int threads) { allowed_threads = threads; }

void share_work(Index jobs, double cells, const NumberedJob& job, const Poll& poll) {
  const int threads = std::min(jobs, threads_for(cells));
  if (threads <= 1) {
    for (Index number = 0; number < jobs; ++number) job(number, poll);
    return;
  }
  Crew crew(jobs, job);
  int hired = 1;
  while (hired < threads && crew.hire()) ++hired;
  crew.work(poll);
  crew.wait(poll);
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
