"""The errors that are the user's to mend, as opposed to faults of the program."""


class InputError(Exception):
    """Bad input. The message names the cause and, where it can, what to do."""


OUT_OF_MEMORY = "There is not enough memory for these data. Close other programs, or keep fewer features or samples."
