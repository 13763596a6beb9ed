/* Builds bundles. That takes contexts and algorithms, so it lies above both. */
#ifndef BUNDLER_BUNDLER_H
#define BUNDLER_BUNDLER_H

#include "core/bundles/bundle.h"

/* files.c */

/* Adds the file unless the list has that path, or the disk has no such file. */
ag_status files_add(Arena *arena, SourceFiles *files, const char *path);

/* Adds the headers that the source names in quotes under any condition, since another device may
 * take a branch that no target has. */
ag_status files_add_named(Arena *arena, Source *source);

/* mute.c: makes a plugin that loads programs as the real one does, on that one's contexts, but
 * whose memory is only addresses and whose work does nothing. */
void mute_plugin(const ag_plugin *real, ag_plugin *mute);

/* rehearse.c: gives the edition each program that the bundle's calls may need on the packer's
 * target, whatever their sizes. */
ag_status rehearse_calls(Context *packer, Bundle *bundle, Edition *edition);

#endif
