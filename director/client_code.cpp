#include "director/client_code.hpp"

#include "director/causes.hpp"
#include "director/director.hpp"
#include "director/interpreter.hpp"

namespace oscar::inline director {
namespace {

std::uint64_t latest_client(const Director& director) {
    return director.clients != nullptr ? director.clients->latest_client : 0;
}

bool is_scripts_own_message(const Director& director, Cause cause) {
    return cause == unknown_cause || (cause > by_correction && director.causes()[cause].originator.empty());
}

Error forbidden_to_clients(const char* action) {
    return Error(std::string("a console may not ") + action);
}

}  // namespace

bool report_to_client(const Director& director, std::uint64_t client, const Error& error) {
    if (client == 0 || director.clients == nullptr || error.kind == Error::Kind::interrupted) return false;
    director.clients->on_error(client, error);
    return true;
}

bool undo_client_statement(const Director& director, const Error& error) {
    return error.kind < Error::Kind::interrupted && director.clients != nullptr &&
           director.clients->undo(error);
}

void forbid_client_call(const Director& director, const char* action) {
    if (director.clients != nullptr && director.interpreter().client() != 0)
        throw forbidden_to_clients(action);
}

std::uint64_t client_behind_write(const Director& director) {
    const std::uint64_t latest = latest_client(director);
    if (latest == 0) return 0;
    const std::uint64_t running = director.interpreter().client();
    return running != 0 || is_scripts_own_message(director, director.execution.cause) ? running : latest;
}

void forbid_client_write(const Director& director, const char* action) {
    if (client_behind_write(director) != 0) throw forbidden_to_clients(action);
}

bool may_be_set_by_client(const Director& director, const SlotBase& slot) {
    slot.observe();
    return latest_client(director) != 0 && !is_scripts_own_message(director, slot.cause());
}

}  // namespace oscar::inline director
