/* GNU-EFI 4 looks here when it was installed for another architecture. See boot/build.mk. */
#include <efibind.h>
