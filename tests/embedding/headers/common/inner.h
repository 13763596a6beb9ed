#pragma once

int inner(void) {
    return 10;
}
