#include "host/system/signals.hpp"

#include <atomic>

#include "host/system/windows/win32.hpp"

namespace manychain::system {
namespace {

std::atomic<bool> interrupted = false;

BOOL WINAPI note_ctrl_c(DWORD event) {
  if (event != CTRL_C_EVENT && event != CTRL_BREAK_EVENT) return FALSE;
  interrupted = true;
  return TRUE;
}

/// It has a thread of its own. Windows ends the process when it returns, or else some seconds later.
BOOL WINAPI note_closing(DWORD event) {
  if (event != CTRL_CLOSE_EVENT) return FALSE;
  interrupted = true;
  Sleep(INFINITE);
  return TRUE;
}

void handle(Interrupts which, BOOL adds) {
  SetConsoleCtrlHandler(note_ctrl_c, adds);
  if (which == Interrupts::kAlsoTermination) SetConsoleCtrlHandler(note_closing, adds);
}

}  // namespace

void catch_interrupts(Interrupts which) { handle(which, TRUE); }

void release_interrupts(Interrupts which) { handle(which, FALSE); }

bool was_interrupted() { return interrupted; }

}  // namespace manychain::system
