#ifndef ONE
#define ONE 1
#endif
