"""Drops a file on a window as a file manager does, by the XDND protocol."""

import ctypes as c
import time


class Event(c.Structure):
    """An XEvent as 24 longs, which is how Xlib lays out the kinds used here."""

    _fields_ = [("words", c.c_long * 24)]


def drop_file(window, path):
    x11 = c.CDLL("libX11.so.6")

    def call(name, *arguments):
        function = getattr(x11, name)
        function.restype = c.c_long
        return function(*(c.c_long(each) if isinstance(each, int) else each for each in arguments))

    display = call("XOpenDisplay", None)
    source = call("XCreateSimpleWindow", display, call("XDefaultRootWindow", display), 0, 0, 1, 1, 0, 0, 0)

    def atom(name):
        return call("XInternAtom", display, name.encode(), 0)

    def send(kind, *fields):
        call("XSendEvent", display, window, 0, 0, c.byref(Event((kind, 0, 0, 0, *fields))))
        call("XFlush", display)

    client_message, selection_request, selection_notify = 33, 30, 31
    uri_list = atom("text/uri-list")
    call("XSetSelectionOwner", display, atom("XdndSelection"), source, 0)
    send(client_message, window, atom("XdndEnter"), 32, source, 5 << 24, uri_list)
    send(client_message, window, atom("XdndPosition"), 32, source, 0, 400 << 16 | 300, 0, atom("XdndActionCopy"))
    send(client_message, window, atom("XdndDrop"), 32, source)

    def receive(kind):
        event = Event()
        deadline = time.monotonic() + 60
        while not call("XCheckTypedEvent", display, kind, c.byref(event)) & 1:
            assert time.monotonic() < deadline, "the window does not answer the drop"
            time.sleep(0.01)
        return event

    request = receive(selection_request)
    _owner, requestor, selection, target, destination, moment = request.words[4:10]
    uri = (path.as_uri() + "\r\n").encode()
    call("XChangeProperty", display, requestor, destination, target, 8, 0, uri, len(uri))
    send(selection_notify, requestor, selection, target, destination, moment)
    while receive(client_message).words[5] != atom("XdndFinished"):
        pass
    call("XCloseDisplay", display)
