#pragma once

// How the director treats code from clients: the consoles that send statements into a running film. A
// client's code is known by its `Source`. Its errors go back to that client while the film goes on, and it
// may neither start a program nor write a file. Clients are numbered from 1, and 0 stands for none.

#include <cstdint>
#include <functional>

#include "base/error.hpp"

namespace oscar::inline director {

class Director;
class SlotBase;

/// The server that accepts clients owns these hooks, and points `Director::clients` at them while it runs.
struct ClientHooks {
    std::function<void(std::uint64_t client, const Error& error)> on_error;
    /// Asked when the film's own work has failed. True if it has undone something that a client did.
    std::function<bool(const Error& error)> undo;
    /// The last client that has sent a statement.
    std::uint64_t latest_client = 0;
};

/// Passes an error on to a client. False if there is none, or if the error is meant for the whole run.
bool report_to_client(const Director& director, std::uint64_t client, const Error& error);

/// Undoes a client's statement that may have caused this error in the film's own work. False if there is
/// none.
bool undo_client_statement(const Director& director, const Error& error);

/// Does some of the film's own work, and tries again each time that a client's statement has been undone.
auto with_client_rollback(const Director& director, const auto& work) {
    while (true) {
        try {
            return work();
        } catch (const Error& error) {
            if (!undo_client_statement(director, error)) throw;
        }
    }
}

/// An error if a client's code is running. `action` completes "a console may not".
void forbid_client_call(const Director& director, const char* action);

// A client can also act through a binding or a cue, even the script's own. So once any client has sent a
// statement, each write that is not a message of the script itself is suspect.

/// The client that may be behind the write that is under way.
std::uint64_t client_behind_write(const Director& director);
/// For a slot that names a program or an output: throws if a client may be behind the write.
void forbid_client_write(const Director& director, const char* action);
/// Whether a client may have been behind the last write to `slot`.
bool may_be_set_by_client(const Director& director, const SlotBase& slot);

}  // namespace oscar::inline director
