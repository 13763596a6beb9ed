/* anygpu cache */
#include "cli/cli.h"

#include <inttypes.h>
#include <stdio.h>

void command_cache(const Options *options) {
    ag_cache_info info = {.struct_size = sizeof info};
    if (!options->file || !is_one_of(options->file, "info clear"))
        fail_usage("cache needs 'info' or 'clear'");
    check(ag_cache_inspect(&info));
    if (equal(options->file, "clear")) {
        check(ag_cache_clear());
        fprintf(stderr, "Removed %" PRIu64 " entr%s from %s.\n", info.entries,
                info.entries == 1 ? "y" : "ies", info.folder);
        return;
    }
    printf("Folder:  %s\nEntries: %" PRIu64 "\nBytes:   %" PRIu64 "\nLimit:   %" PRIu64 "%s\n",
           *info.folder ? info.folder : "none; set ANYGPU_CACHE_DIR", info.entries, info.bytes,
           info.max_bytes, info.max_bytes ? "" : ", so the cache is off");
}
