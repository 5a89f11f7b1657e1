// bool is part of C++.
