#include <iostream>

#include "app/command_line/commands.hpp"
#include "base/dying.hpp"
#include "base/interrupt.hpp"
#include "base/linux/heap.hpp"

int main(int count, char** arguments) {
    using oscar::Error;
    oscar::tune_heap_for_frames();
    oscar::Console console = oscar::Console::for_standard_error();
    oscar::stop_cleanly_on_signals();
    try {
        const bool has_succeeded = carry_out(oscar::CommandLine::parse(count, arguments), console);
        if (!std::cout.flush()) throw oscar::system_error("cannot write to standard output");
        return has_succeeded ? 0 : 1;
    } catch (const Error& error) {
        console.tell(error.report());
        // Dying of the signal itself lets a shell loop stop too.
        if (error.kind == Error::Kind::interrupted) oscar::die_of(oscar::interrupting_signal);
        return error.kind == Error::Kind::usage ? 2 : 1;
    } catch (const std::bad_alloc&) {
        console.tell(Error("out of memory").report());
    } catch (const std::exception& failure) {
        console.tell(Error(std::string("internal error: ") + failure.what()).report());
    }
    return 1;
}
